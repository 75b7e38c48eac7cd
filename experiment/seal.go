package experiment

import (
	"bufio"
	"cmp"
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

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/record/handoff"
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
	if warnings, err = sealLogs(manifest, slices.Sorted(maps.Values(paths))); err != nil {
		return warnings, fmt.Errorf("sealing %s: %w", path, err)
	}
	removeLeftovers(filepath.Join(path, logsFolder))
	_ = os.Remove(handoff.Marker(path, manifest.ID)) // It is harmless where it stays.
	return warnings, listInManifest(path, manifest.ID, slices.Collect(maps.Keys(paths)))
}

// listInManifest adds the names of logs. Those listed earlier stay, so that sealing again does not hide a missing log.
func listInManifest(path string, owner uint64, names []string) error {
	manifest, err := readManifest(path)
	if err != nil {
		return err
	} else if manifest.ID != owner {
		return fmt.Errorf("another experiment took the name %s during the sealing", path)
	}
	names = slices.Compact(slices.Sorted(slices.Values(append(names, manifest.Logs...))))
	if slices.Equal(names, manifest.Logs) {
		return nil
	}
	manifest.Logs = names
	return writeManifest(path, manifest)
}

// sealingStep is called between the steps of sealing, so that tests can see what a kill would leave.
var sealingStep = func() {}

// sealLogs seals any subset of the logs of the experiment with that manifest, and touches nothing else.
func sealLogs(manifest Manifest, paths []string) (warnings []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	folder := filepath.Dir(paths[0])
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("%s is a link, and nothing outside an experiment is changed", folder))
	}
	var raw, redundant []string
	for _, path := range paths {
		stem, sealed := strings.CutSuffix(path, sealedSuffix)
		if !sealed {
			raw = append(raw, path)
		} else if _, err := os.Lstat(stem + rawSuffix); err != nil {
			continue
		} else if isWhole(path, manifest.ID) {
			redundant = append(redundant, stem+rawSuffix)
		} else {
			raw = append(raw, stem+rawSuffix)
		}
	}
	if err := removeRaw(folder, redundant); err != nil {
		return nil, err
	}
	var logs []*logFile
	for _, l := range readLogs(raw) {
		if errors.Is(l.unreadable, fs.ErrNotExist) {
			continue // A rival has sealed it.
		} else if l.unreadable != nil {
			warnings = append(warnings, l.unreadable.Error())
			continue
		}
		if l.abandoned {
			warnings = append(warnings, l.path+" was left unsealed, for it cannot be read to its end")
			continue
		}
		logs = append(logs, l)
	}
	names := findNames(logs, manifest, nil)
	for batch := range slices.Chunk(logs, maxOpenFiles) {
		records := map[*logFile][][]byte{}
		withStacks(slices.DeleteFunc(slices.Clone(batch), func(l *logFile) bool { return !names.wanted[l] }), func(l *logFile) {
			records[l] = names.addTo(l)
		})
		var grown []string
		grown, err = sealBatch(folder, manifest.ID, batch, records)
		for _, path := range grown {
			warnings = append(warnings, leftUnsealed(path, errGrown))
		}
		if err != nil {
			break
		}
	}
	// The symbols of processes that reports leave out are nobody's concern.
	usedMPI := slices.ContainsFunc(logs, func(l *logFile) bool { return l.rank != nil })
	for _, l := range logs {
		if l.rank != nil || !usedMPI {
			for _, note := range l.notes {
				warnings = append(warnings, note.Text)
			}
		}
		for _, damage := range l.damage {
			warnings = append(warnings, damage.Error())
		}
	}
	return distinct(warnings), err
}

// sealBatch shares one flush of the folder among several logs, and frees their space before the next.
// It returns the logs that it left since they grew, and the first failure, which is mostly that of all.
func sealBatch(folder string, owner uint64, logs []*logFile, records map[*logFile][][]byte) (grown []string, err error) {
	var (
		mu     sync.Mutex
		done   []string
		failed []*logFile
	)
	parallel.All(logs, func(l *logFile) { // Those that fail get a second try.
		err := l.seal(owner, records[l])
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			done = append(done, l.path)
		} else if errors.Is(err, errGrown) {
			grown = append(grown, l.path)
		} else {
			failed = append(failed, l)
		}
	})
	failures := []error{removeRaw(folder, done)}
	// A nearly full disk may have room for one at a time, smallest first, since each frees more than it takes.
	slices.SortFunc(failed, func(a, b *logFile) int { return cmp.Compare(a.stored, b.stored) })
	for _, l := range failed {
		err := l.seal(owner, records[l])
		if err == nil {
			err = removeRaw(folder, []string{l.path})
		}
		failures = append(failures, err)
	}
	return grown, cmp.Or(failures...)
}

// removeRaw removes raw logs, once the names of their sealed forms would outlast a crash of the machine.
func removeRaw(folder string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync() // Some file systems cannot flush a folder.
		_ = dir.Close()
	}
	for _, path := range paths {
		sealingStep()
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	sealingStep()
	return nil
}

// isWhole reports whether a sealed log is of that experiment, has every block intact, and lacks nothing of its raw form.
func isWhole(path string, owner uint64) bool {
	l := readLog(path)
	if l.unreadable != nil || len(l.damage) > 0 || l.owner != owner {
		return false
	}
	_, intact := l.eventBytes()
	return intact && l.outgrown() == nil
}

// removeLeftovers removes the unfinished files of a sealing that was killed. Readers ignore them.
// Those of a log that is still raw stay, since another worker may be writing them.
func removeLeftovers(folder string) {
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name, hidden := strings.CutPrefix(entry.Name(), ".")
		if stem, draft := strings.CutSuffix(strings.TrimRight(name, "0123456789"), sealedSuffix); hidden && draft {
			if _, err := os.Lstat(filepath.Join(folder, stem+rawSuffix)); err != nil {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

// seal writes the sealed form of a raw log, with further definitions.
func (l *logFile) seal(owner uint64, records [][]byte) (err error) {
	raw, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, raw.Close()) }()
	path := strings.TrimSuffix(l.path, rawSuffix) + sealedSuffix
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Cleanup()) }()

	w := &blockWriter{out: bufio.NewWriterSize(file, 256<<10)}
	w.write(make([]byte, sealedHeaderSize))
	// Every definition precedes the events, so that a cut file keeps them.
	if err := l.copyChunks(w, raw, definitionsKey); err != nil {
		return err
	}
	for _, damage := range l.damage {
		records = append(records, wire.Note{Text: damage.Error()}.Record())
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
	header := sealedHeader{LogHeader: l.header, Blocks: w.blocks, Losses: uint32(len(l.damage)), Owner: owner}
	copy(header.Magic[:], sealedMagic)
	if err := cmp.Or(w.err, w.out.Flush()); err != nil {
		return err
	}
	sealingStep()
	if _, err := file.WriteAt(encodeChecked(header), 0); err != nil {
		return err
	}
	sealingStep()
	if l.hasGrown(raw) {
		return errGrown
	}
	return file.CloseAtomicallyReplace() // It flushes the file before it renames it.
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
