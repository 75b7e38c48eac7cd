package otf2

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"os"
	"time"

	"github.com/waitall/waitall/internal/output/table"
)

// record is encoded fields. Its methods append one.
type record []byte

func (r record) bytes(values ...byte) record { return append(r, values...) }

func (r record) fixed(value uint64) record { return binary.LittleEndian.AppendUint64(r, value) }

// undefined is the whole of a number with all its bits set.
const undefined = 0xff

// number appends a count of bytes, and so many of the value's lowest.
func (r record) number(value uint64) record {
	size := (bits.Len64(value) + 7) / 8
	return r.bytes(byte(size)).fixed(value)[:len(r)+1+size]
}

func (r record) refs(values ...ref) record {
	for _, value := range values {
		if value == none {
			r = r.bytes(undefined)
		} else {
			r = r.number(uint64(value))
		}
	}
	return r
}

// text ends in a zero byte, and so must have no other.
func (r record) text(value string) record { return append(append(r, table.Printable(value)...), 0) }

// framed appends a whole record.
func (r record) framed(kind byte, fields record) record {
	if len(fields) < math.MaxUint8 {
		return r.bytes(kind, byte(len(fields))).bytes(fields...)
	}
	return r.bytes(kind, math.MaxUint8).fixed(uint64(len(fields))).bytes(fields...)
}

func (r record) event(kind byte, fields record) record {
	if isBare(kind) {
		return r.bytes(kind).bytes(fields...)
	}
	return r.framed(kind, fields)
}

// A file is a series of chunks of one size, but for the last. Each has a header that numbers its first and last
// event, then whole records, then zeros. Thousands are written in turns, so each is open only while its buffer is emptied.
type file struct {
	*archive
	path      string
	chunkSize int64
	// buffer belongs at offset, and the last chunk starts at chunk.
	buffer        record
	offset, chunk int64
	events        uint64
	// stamp is the last time written in this chunk, or negative.
	stamp time.Duration
}

const (
	lastEventAt = 10
	// chunkFrame is the most that a chunk needs besides its records: a header, and the marks that end a file.
	chunkFrame = lastEventAt + 8 + 2
)

func (a *archive) newFile(path string, chunkSize int64) *file {
	f := &file{archive: a, path: path, chunkSize: chunkSize}
	f.beginChunk()
	return f
}

func (f *file) beginChunk() {
	f.buffer, f.stamp = f.buffer.bytes(markChunk, littleEndian).fixed(f.events+1).fixed(0), -1
}

// reserve makes room for so many bytes that must stay in one chunk.
func (f *file) reserve(size int) {
	if f.offset+int64(len(f.buffer)+size+chunkFrame) > f.chunk+f.chunkSize {
		f.flush()
		f.chunk += f.chunkSize
		f.offset = f.chunk
		f.beginChunk()
	} else if len(f.buffer)+size > f.bufferSize {
		f.flush()
	}
}

// add appends an event, with any attributes before it.
func (f *file) add(at time.Duration, event record) {
	const stampSize = 9
	if f.reserve(stampSize + len(event)); at != f.stamp {
		f.buffer, f.stamp = f.buffer.bytes(markTime).fixed(uint64(at)), at
	}
	f.buffer = f.buffer.bytes(event...)
	f.events++
}

// flush also brings the chunk's header up to date. After a failure it only empties the buffer.
func (f *file) flush() {
	if f.err == nil {
		f.err = f.store()
	}
	f.offset, f.buffer = f.offset+int64(len(f.buffer)), f.buffer[:0]
}

func (f *file) store() error {
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = out.WriteAt(f.buffer, f.offset); err == nil && f.events > 0 {
		_, err = out.WriteAt(record{}.fixed(f.events), f.chunk+lastEventAt)
	}
	return errors.Join(err, out.Close())
}

func (f *file) close() {
	f.buffer = f.buffer.bytes(markEndOfFile, markEndOfBuffer)
	f.flush()
	f.buffer = nil
}
