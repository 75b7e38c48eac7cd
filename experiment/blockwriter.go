package experiment

import (
	"bufio"
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/waitall/waitall/internal/format/wire"
)

var compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
	// Times repeat too seldom to match, but their bytes are far from uniform.
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(wire.MaxChunkSize))
})

// blockWriter writes the blocks of a sealed log, and keeps the first error.
type blockWriter struct {
	out           *bufio.Writer
	blocks        uint32
	err           error
	chunk         chunk
	plain, packed []byte
}

func (w *blockWriter) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
}

func (w *blockWriter) writeChunk(header wire.ChunkHeader, records []byte, last bool) {
	encoder, err := compressor()
	if err != nil {
		w.err = err
		return
	}
	w.plain = append(append(w.plain[:0], make([]byte, wire.ChunkHeaderSize)...), records...)
	_, _ = binary.Encode(w.plain, binary.LittleEndian, &header) // It fits.
	w.packed = encoder.EncodeAll(w.plain, w.packed[:0])
	if short := len(w.plain)/maxExpansion + 1 - len(w.packed); short > 0 {
		const skippableFrame = 0x184d2a50
		w.packed = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.packed, skippableFrame), uint32(short))
		w.packed = append(w.packed, make([]byte, short)...)
	}
	block := blockHeader{
		Magic: [4]byte([]byte(blockMagic)), Size: uint32(len(w.packed)), Checksum: checksum(w.packed),
		Lane: header.Lane, Rank: header.Rank, Thread: header.Thread, Sequence: header.Sequence,
	}
	if last && inCall(&header) {
		block.InCall = 1
	}
	w.write(encodeChecked(block))
	w.write(w.packed)
	w.blocks++
}

func (w *blockWriter) writeDefinitions(sequence uint32, records [][]byte) {
	for ; len(records) > 0; sequence++ {
		var data []byte
		for len(records) > 0 && len(data) < wire.MaxRecordSize {
			data, records = append(data, records[0]...), records[1:]
		}
		w.writeChunk(wire.ChunkHeader{
			Magic: wire.ChunkMagic, Size: uint32(wire.ChunkHeaderSize + len(data)), Used: uint32(len(data)),
			Lane: wire.LaneDefinitions, Rank: wire.OwnRank, Sequence: sequence,
		}, data, false)
	}
}

func encodeChecked(header any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, header) // Headers have a fixed size.
	return binary.LittleEndian.AppendUint32(data, checksum(data))
}
