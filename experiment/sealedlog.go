package experiment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/waitall/waitall/internal/format/wire"
)

const (
	sealedMagic      = "WAITSEAL"
	blockMagic       = "BLCK"
	sealedHeaderSize = 48
	blockHeaderSize  = 36
)

// sealedHeader starts a sealed log, and is followed by its checksum.
type sealedHeader struct {
	wire.LogHeader
	Blocks uint32
	// Losses counts the damage that the raw log already had. Note records describe it.
	Losses uint32
	// Owner is the ID in the manifest.
	Owner uint64
}

// blockHeader is followed by its own checksum, and then by one compressed chunk.
type blockHeader struct {
	Magic            [4]byte
	Size, Checksum   uint32
	Lane             wire.Lane
	Rank             int32
	Thread, Sequence uint32
	InCall           uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// decodeChecked decodes a header of size bytes, the last of which are its checksum.
func decodeChecked(data []byte, size int, header any) bool {
	if len(data) < size {
		return false
	}
	n, err := binary.Decode(data, binary.LittleEndian, header)
	return err == nil && checksum(data[:n]) == binary.LittleEndian.Uint32(data[n:])
}

// scanSealed finds the blocks of a sealed log. Each describes itself, so that those before a
// cut, and on both sides of a changed byte, can still be read.
func (l *logFile) scanSealed(file *os.File) error {
	buffer := make([]byte, 64<<10)
	n, err := readUpTo(file, buffer[:sealedHeaderSize], 0)
	if err != nil {
		return err
	}
	var header sealedHeader
	if decodeChecked(buffer[:n], sealedHeaderSize, &header) {
		l.header, l.owner = header.LogHeader, header.Owner
		if err := l.checkHeader(sealedMagic); err != nil {
			return err
		}
	} else {
		header = sealedHeader{}
		l.lose("its header is damaged")
	}
	if header.Losses > 0 {
		l.lose("data was lost before it was sealed")
	}
	var blocks uint32
	for offset, searched := int64(sealedHeaderSize), int64(0); !l.searchedTooLong(searched, offset); {
		if n, err = readUpTo(file, buffer[:blockHeaderSize], offset); err != nil {
			return err
		}
		if n < blockHeaderSize {
			break
		}
		if size, ok := l.addBlock(file, buffer, offset); ok {
			blocks++
			offset, l.stored = offset+size, l.stored+size
			continue
		}
		if n, err = readUpTo(file, buffer, offset+1); err != nil {
			return err
		}
		next := bytes.Index(buffer[:n], []byte(blockMagic))
		if next < 0 {
			next = max(n-len(blockMagic), 0)
		}
		offset, searched = offset+1+int64(next), searched+int64(n)
	}
	if blocks == 0 && header == (sealedHeader{}) {
		return errors.New("its header is damaged, and no chunk is left")
	}
	if blocks < header.Blocks {
		l.lose("it is cut short or changed, and %d of its %d chunks are lost", header.Blocks-blocks, header.Blocks)
	}
	return nil
}

// addBlock notes the block whose header is in data, and returns its whole size.
func (l *logFile) addBlock(file *os.File, data []byte, offset int64) (size int64, ok bool) {
	var block blockHeader
	if !decodeChecked(data, blockHeaderSize, &block) || block.Size > 2*wire.MaxChunkSize {
		return 0, false
	}
	key := streamKey{block.Rank, block.Thread, block.Lane}
	if !key.valid() {
		return 0, false
	}
	place := chunkPlace{offset: offset, size: blockHeaderSize + block.Size, sequence: block.Sequence}
	if block.InCall != 0 {
		// If it cannot be loaded, the cursor that gets there will say so.
		if c := new(chunk); c.load(file, true, place) == nil {
			header := c.header
			place.header = &header
		}
	}
	l.addChunk(key, place)
	return int64(place.size), true
}

var (
	blockBuffers = sync.Pool{New: func() any { return new([]byte) }}
	// The decoder keeps its own pool of states, one for each processor.
	decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*wire.MaxChunkSize))
	})
)

// readBlock appends to dst the chunk that a block holds.
func readBlock(file *os.File, place chunkPlace, dst []byte) ([]byte, error) {
	buffer, _ := blockBuffers.Get().(*[]byte)
	defer blockBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(place.size))
	block := (*buffer)[:place.size]
	if n, err := readUpTo(file, block, place.offset); err != nil {
		return dst, err
	} else if n < len(block) {
		return dst, errCut
	}
	var header blockHeader
	if !decodeChecked(block, blockHeaderSize, &header) || checksum(block[blockHeaderSize:]) != header.Checksum {
		return dst, errors.New("its checksum is wrong, so it was skipped")
	}
	decoder, err := decompressor()
	if err != nil {
		return dst, err
	}
	dst, err = decoder.DecodeAll(block[blockHeaderSize:], dst)
	if len(dst) > maxExpansion*int(header.Size) {
		return dst[:0], fmt.Errorf("it was skipped, for it expands past the limit of %d times", maxExpansion)
	}
	return dst, err
}
