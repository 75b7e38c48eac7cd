package experiment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/waitall/waitall/internal/format/wire"
)

// scanRaw finds the chunks of a log as its recorder left it.
func (l *logFile) scanRaw(file *os.File) error {
	buffer := make([]byte, 64<<10)
	n, err := readUpTo(file, buffer[:wire.LogHeaderSize], 0)
	if err != nil {
		return err
	}
	if _, err := binary.Decode(buffer[:n], binary.LittleEndian, &l.header); err != nil {
		return errors.New("it ends within its header")
	}
	if err := l.checkHeader(wire.LogMagic); err != nil {
		return err
	}
	strayBytes, searched := false, int64(0)
	// One header is read where a chunk is expected, and a bufferful where space is empty.
	for offset, want := int64(wire.LogHeaderSize), wire.ChunkHeaderSize; ; {
		n, err := readUpTo(file, buffer[:want], offset)
		if err != nil {
			return err
		}
		if n == 0 || l.searchedTooLong(searched, offset) {
			break
		}
		want = len(buffer)
		for at := 0; at < n; at += wire.ChunkAlignment {
			space := buffer[at:min(at+wire.ChunkHeaderSize, n)]
			if header, ok := parseChunkHeader(space); ok {
				key := streamKey{header.Rank, header.Thread, header.Lane}
				l.addChunk(key, chunkPlace{offset, header.Size, header.Sequence, &header})
				offset += int64(header.Size+wire.ChunkAlignment-1) &^ (wire.ChunkAlignment - 1)
				l.stored += int64(wire.ChunkHeaderSize + header.Used)
				want = wire.ChunkHeaderSize
				break
			}
			strayBytes = strayBytes || !unclaimed(space)
			offset, searched = offset+wire.ChunkAlignment, searched+wire.ChunkAlignment
		}
	}
	if strayBytes {
		l.lose("parts that belong to no chunk were skipped")
	}
	return nil
}

// unclaimed reports whether space is empty, or a header that a dying process had only begun.
func unclaimed(space []byte) bool {
	if len(space) < wire.ChunkHeaderSize {
		return len(bytes.Trim(space, "\x00")) == 0
	}
	const usedOffset = 8
	return binary.LittleEndian.Uint32(space) == 0 && binary.LittleEndian.Uint32(space[usedOffset:]) == 0
}

func parseChunkHeader(chunk []byte) (header wire.ChunkHeader, ok bool) {
	if len(chunk) < wire.ChunkHeaderSize || binary.LittleEndian.Uint32(chunk) != wire.ChunkMagic {
		return header, false
	}
	_, err := binary.Decode(chunk, binary.LittleEndian, &header)
	return header, err == nil && header.Size >= wire.ChunkHeaderSize && header.Size <= wire.MaxChunkSize &&
		header.Used <= header.Size-wire.ChunkHeaderSize && streamKey{header.Rank, header.Thread, header.Lane}.valid()
}

func readUpTo(file *os.File, buffer []byte, offset int64) (int, error) {
	n, err := file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

var errCut = errors.New("the file is cut short")

// A chunk is a chunk in memory. Loading another into it reuses its space.
type chunk struct {
	header  wire.ChunkHeader
	records []byte
	buffer  []byte
}

// load reads the chunk at place. After errCut, c holds the records that remain; after any
// other error, none.
func (c *chunk) load(file *os.File, sealed bool, place chunkPlace) error {
	c.header, c.records = wire.ChunkHeader{}, nil
	var err error
	if sealed {
		c.buffer, err = readBlock(file, place, c.buffer[:0])
	} else {
		var n int
		c.buffer = slices.Grow(c.buffer[:0], int(place.size))
		n, err = readUpTo(file, c.buffer[:place.size], place.offset)
		c.buffer = c.buffer[:n]
	}
	if err != nil {
		return err
	}
	header, ok := parseChunkHeader(c.buffer)
	if !ok {
		return errors.New("its header is damaged")
	}
	if place.header != nil {
		header = *place.header
	}
	c.header, c.records = header, c.buffer[wire.ChunkHeaderSize:]
	if missing := int(header.Used) - len(c.records); missing > 0 {
		c.header.CallAt, c.header.PollsAt = 0, 0
		return fmt.Errorf("%w, and %d bytes of records are lost", errCut, missing)
	}
	c.records = c.records[:header.Used]
	return nil
}
