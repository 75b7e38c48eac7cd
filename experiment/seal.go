package experiment

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/waitall/waitall/internal/wire"
)

// Seal makes an experiment whose processes have ended independent of their binaries: it stores
// the symbols in each log, compresses it and adds checksums. The warnings name symbols that
// could not be read and damage that was found. If Seal fails or is killed, nothing is lost: the
// experiment still opens, and sealing it again finishes the work.
func Seal(path string) (warnings []string, err error) {
	manifest, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	paths, err := listLogs(path)
	if err != nil {
		return nil, err
	}
	if warnings, err = sealLogs(slices.Sorted(maps.Values(paths))); err != nil {
		return warnings, fmt.Errorf("sealing %s: %w", path, err)
	}
	// Names listed earlier stay, so that sealing again does not hide a missing log.
	manifest.Logs = slices.AppendSeq(manifest.Logs, maps.Keys(paths))
	slices.Sort(manifest.Logs)
	manifest.Logs = slices.Compact(manifest.Logs)
	return warnings, writeManifest(path, manifest)
}

// sealLogs seals any subset of an experiment's logs, and touches nothing else.
func sealLogs(paths []string) (warnings []string, err error) {
	var raw []string
	for _, path := range paths {
		if stem, sealed := strings.CutSuffix(path, sealedSuffix); !sealed {
			raw = append(raw, path)
		} else if err := os.Remove(stem + rawSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	var logs []*logFile
	for _, l := range readLogs(raw) {
		if l.unreadable != nil {
			warnings = append(warnings, l.unreadable.Error())
			continue
		}
		logs = append(logs, l)
	}
	records := resolveSymbols(logs)
	err = inParallel(logs, func(l *logFile) error {
		if err := l.seal(records[l]); err != nil {
			return err
		}
		return os.Remove(l.path)
	})
	// The symbols of processes that reports leave out are nobody's concern.
	usedMPI := slices.ContainsFunc(logs, func(l *logFile) bool { return l.rank != nil })
	for _, l := range logs {
		if l.rank != nil || !usedMPI {
			warnings = append(warnings, l.notes...)
		}
		for _, damage := range l.damage {
			warnings = append(warnings, damage.Error())
		}
	}
	return distinct(warnings), err
}

// seal writes the sealed form of a raw log, with further definitions.
func (l *logFile) seal(records [][]byte) (err error) {
	raw, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, raw.Close()) }()
	path := strings.TrimSuffix(l.path, rawSuffix) + sealedSuffix
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()

	w := &blockWriter{out: bufio.NewWriterSize(file, 256<<10)}
	w.write(make([]byte, sealedHeaderSize))
	// Every definition precedes the events, so that a cut file keeps them.
	if err := l.copyChunks(w, raw, definitionsKey); err != nil {
		return err
	}
	for _, damage := range l.damage {
		records = append(records, wire.NoteRecord(damage.Error()))
	}
	var sequence uint32
	if chunks := l.streams[definitionsKey]; len(chunks) > 0 {
		sequence = chunks[len(chunks)-1].sequence + 1
	}
	w.writeDefinitions(sequence, records)
	for _, key := range l.streamKeys() {
		if key == definitionsKey {
			continue
		}
		if err := l.copyChunks(w, raw, key); err != nil {
			return err
		}
	}
	header := sealedHeader{LogHeader: l.header, Blocks: w.blocks, Losses: uint32(len(l.damage))}
	copy(header.Magic[:], sealedMagic)
	if err := errors.Join(w.err, w.out.Flush()); err != nil {
		return err
	}
	if _, err := file.WriteAt(encodeChecked(header), 0); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func (l *logFile) copyChunks(w *blockWriter, raw *os.File, key streamKey) error {
	chunks := l.streams[key]
	for i, place := range chunks {
		// A cut chunk keeps its header, so readers of the sealed log see the same loss.
		if err := w.chunk.load(raw, false, place); errors.Is(err, errCut) {
			l.lose("chunk %d of %v: %w", place.sequence, key, err)
		} else if err != nil {
			return err
		}
		w.writeChunk(w.chunk.header, w.chunk.records, i == len(chunks)-1)
	}
	return nil
}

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
