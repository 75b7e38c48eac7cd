package experiment

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/waitall/waitall/internal/format/wire"
)

// AtSealingSteps calls step wherever sealing is between two steps, until the test ends.
func AtSealingSteps(t testing.TB, step func()) {
	before := sealingStep
	sealingStep = step
	t.Cleanup(func() { sealingStep = before })
}

// SealedLog returns a sealed log with right checksums, whatever its chunks hold.
func SealedLog(headers []wire.ChunkHeader, records [][]byte) []byte {
	var blocks bytes.Buffer
	w := &blockWriter{out: bufio.NewWriter(&blocks)}
	for i, header := range headers {
		w.writeChunk(header, records[i], true)
	}
	_ = w.out.Flush()
	return append(sealedHeaderFor(w.blocks), blocks.Bytes()...)
}

// BombLog returns a sealed log whose blocks each expand thousands of times.
func BombLog(blocks uint32, chunk []byte) []byte {
	encoder, _ := compressor()
	packed := encoder.EncodeAll(chunk, nil)
	data := sealedHeaderFor(blocks)
	for i := range blocks {
		header := blockHeader{Magic: [4]byte([]byte(blockMagic)), Size: uint32(len(packed)), Checksum: checksum(packed), Sequence: i}
		data = append(append(data, encodeChecked(header)...), packed...)
	}
	return data
}

func sealedHeaderFor(blocks uint32) []byte {
	return encodeChecked(sealedHeader{LogHeader: wire.LogHeader{Magic: [8]byte([]byte(sealedMagic)), Version: wire.Version}, Blocks: blocks})
}
