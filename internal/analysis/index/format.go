package index

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

const (
	magic         = "WAITINDX"
	formatVersion = 2
	// maxFileSize has room for ten million rows.
	maxFileSize = 256 << 20
)

// header says what a file's totals were made from.
type header struct {
	Magic   [len(magic)]byte
	Version uint32
	// Rules and Digest are the SHA-256 of the counting rules' name, and of the sealed log.
	Rules, Digest [sha256.Size]byte
	Stamp         stamp
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func newHeader(rules string) header {
	// Values are stored by the metrics' numbers, which may change.
	for _, m := range metrics.Every().Members() {
		rules += " " + m.String()
	}
	return header{Magic: [len(magic)]byte([]byte(magic)), Version: formatVersion, Rules: sha256.Sum256([]byte(rules))}
}

// Row is what one thread charges to one stack.
type Row struct {
	Thread int
	Stack  experiment.StackID
	Values metrics.Vector
}

// A file is a header, the varints of the next four fields, rows, and a checksum. A row names its stack by a place in stacks.
type file struct {
	header
	stacks               []experiment.StackID
	threads              int
	unpaired, impossible int64
	body                 []byte
}

func (f *file) encode(rows iter.Seq[Row]) []byte {
	places := map[experiment.StackID]int{}
	for place, stack := range slices.Backward(f.stacks) {
		places[stack] = place
	}
	data, _ := binary.Append(nil, binary.LittleEndian, f.header) // It has a fixed size.
	add := func(numbers ...int64) {
		for _, n := range numbers {
			data = binary.AppendUvarint(data, uint64(n))
		}
	}
	add(int64(len(f.stacks)), int64(f.threads), f.unpaired, f.impossible)
	for row := range rows {
		present := row.Values.NonZero()
		add(int64(row.Thread), int64(places[row.Stack]), int64(present))
		for _, m := range present.Members() {
			add(row.Values.Get(m))
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// unwrap checks a whole file, and splits it into its header and its body. It returns nil for a damaged one.
func unwrap(data []byte) *file {
	f, end := new(file), len(data)-crc32.Size
	if end < 0 || crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return nil
	}
	n, err := binary.Decode(data[:end], binary.LittleEndian, &f.header)
	if f.body = data[n:end]; err != nil {
		return nil
	}
	return f
}

// fits reports whether the body is well formed for these stacks and so many threads.
func (f *file) fits(stacks []experiment.StackID, threads int) bool {
	f.stacks, f.threads = stacks, threads
	return f.each(func(*Row) {})
}

// each visits the rows, and reports whether they were well formed.
func (f *file) each(visit func(*Row)) bool {
	data, ok := f.body, true
	below := func(limit uint64) uint64 {
		value, n := binary.Uvarint(data)
		if n <= 0 || limit != 0 && value >= limit {
			data, ok = nil, false
			return 0
		}
		data = data[n:]
		return value
	}
	const unbounded = 0
	if below(unbounded) != uint64(len(f.stacks)) || below(unbounded) != uint64(f.threads) || len(f.stacks) == 0 || f.threads == 0 {
		return false
	}
	f.unpaired, f.impossible = int64(below(unbounded)), int64(below(unbounded))
	var row Row
	for all := metrics.Every().Members(); len(data) > 0; {
		row = Row{Thread: int(below(uint64(f.threads))), Stack: f.stacks[below(uint64(len(f.stacks)))]}
		present := metrics.Set(below(uint64(metrics.Every()) + 1))
		for _, m := range all {
			if present.Has(m) {
				row.Values.Add(m, int64(below(unbounded)))
			}
		}
		visit(&row)
	}
	return ok
}
