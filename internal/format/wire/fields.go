package wire

import (
	"encoding/binary"
	"strings"
)

// maxString keeps a record of three strings within MaxRecordSize.
const maxString = 16 << 10

// maxOrigin leaves room for them.
const maxOrigin = 4 << 10

// fields is the body of a record that carries its length.
type fields []byte

func (f fields) numbers(values ...uint64) fields {
	for _, value := range values {
		f = binary.AppendUvarint(f, value)
	}
	return f
}

func (f fields) strings(values ...string) fields {
	for _, value := range values {
		if len(value) > maxString {
			value = strings.ToValidUTF8(value[:maxString], "")
		}
		f = append(f.numbers(uint64(len(value))), value...)
	}
	return f
}

func (f fields) list(values []uint64) fields {
	return f.numbers(uint64(len(values))).numbers(values...)
}

func (f fields) record(kind Kind) []byte {
	return append(fields{}.numbers(uint64(kind), uint64(len(f))), f...)
}

// Level is one function at an address: an inlined one, or the one that holds them.
type Level struct {
	Function, Linkage, File string
	Line                    int
	// Origin tells the function from others of its name; if Local, only from those of its object.
	Origin string
	Local  bool
}

// SymbolRecord encodes what is at an address, innermost level first. If the levels would
// overflow a record, the innermost are left out.
func SymbolRecord(object uint32, address, entry, size uint64, levels []Level) []byte {
	for {
		body := fields{}.numbers(uint64(object), address, entry, size, uint64(len(levels)))
		for _, level := range levels {
			body = body.strings(level.Function, level.Linkage, level.File).numbers(uint64(max(level.Line, 0)))
		}
		for _, level := range levels {
			var local uint64
			if level.Local {
				local = 1
			}
			body = body.strings(level.Origin[max(len(level.Origin)-maxOrigin, 0):]).numbers(local)
		}
		if record := body.record(KindSymbol); len(record) <= MaxRecordSize {
			return record
		}
		levels = levels[1:]
	}
}

// DetailRecord encodes how much the files of an object had to tell.
func DetailRecord(object uint32, debug, symbols uint64) []byte {
	return fields{}.numbers(uint64(object), debug, symbols).record(KindDetail)
}

// TailCallsRecord encodes the functions that ran between a call and the next frame or MPI function.
func TailCallsRecord(object, address, nextObject, nextAddress uint64, function string, calls []uint64) []byte {
	return fields{}.numbers(object, address, nextObject, nextAddress).strings(function).list(calls).record(KindTailCalls)
}

// runs encodes world ranks as triples: first + 1, zigzag stride, count.
func runs(ranks []int32) []uint64 {
	var triples []uint64
	for len(ranks) > 0 {
		count, stride := 1, int64(0)
		if len(ranks) > 1 && ranks[0] >= 0 {
			stride = int64(ranks[1] - ranks[0])
		}
		for count < len(ranks) && int64(ranks[count]-ranks[count-1]) == stride && (ranks[count] < 0) == (ranks[0] < 0) {
			count++
		}
		triples = append(triples, plusOne(ranks[0]), uint64(stride<<1^stride>>63), uint64(count))
		ranks = ranks[count:]
	}
	return triples
}
