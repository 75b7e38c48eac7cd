package experiment

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/format/wire"
)

// Names that are found after sealing go in a file beside the log, which so never changes.
// docs/internals/format.md describes it.
const (
	namesFolder  = "names"
	namesSuffix  = ".names"
	namesMagic   = "WAITNAME"
	maxNamesSize = 256 << 20
)

// StoreNames keeps in an experiment the names that a search adds to the sealed logs of a share,
// so that Open has them from then on. It follows no link out of the experiment.
func StoreNames(path string, share Share, search Search) error {
	manifest, err := readManifest(path)
	if err != nil {
		return err
	}
	_, own, err := share.list(path)
	if err != nil {
		return err
	}
	logs := slices.DeleteFunc(readLogs(slices.DeleteFunc(own, isRaw)), func(l *logFile) bool { return l.unreadable != nil })
	for _, l := range logs {
		l.readStoredNames()
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // Nothing is buffered in it.
	names := findNames(logs, manifest, &search)
	withStacks(slices.DeleteFunc(logs, func(l *logFile) bool { return !names.wanted[l] }), func(l *logFile) {
		stored := l.readStoredNames()
		if records := names.addTo(l); len(records) > 0 && err == nil {
			if err = l.storeNames(root, slices.Concat(l.namesHeader(), stored, slices.Concat(records...))); err != nil {
				err = fmt.Errorf("storing the names of %s: %w", l.path, err)
			}
		}
	})
	return err
}

// namesFile returns the path of a log's stored names within its experiment.
func (l *logFile) namesFile() string {
	return filepath.Join(namesFolder, strings.TrimSuffix(filepath.Base(l.path), sealedSuffix)+namesSuffix)
}

// namesHeader ties names to the objects that they are of.
func (l *logFile) namesHeader() []byte {
	hash := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(l.objects)) {
		o := l.objects[id]
		_, _ = fmt.Fprintf(hash, "%d %d %d %x %x\n", id, o.size, o.modTime, o.path, o.buildID) // A hash cannot fail.
	}
	return hash.Sum([]byte(namesMagic))
}

func (l *logFile) storeNames(root *os.Root, data []byte) error {
	if data = binary.LittleEndian.AppendUint32(data, checksum(data)); len(data) > maxNamesSize {
		return fmt.Errorf("they take more than %d MiB", maxNamesSize>>20)
	}
	if err := root.Mkdir(namesFolder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	draft := filepath.Join(namesFolder, "."+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	// The binary may be removed next, and then these are the only copy.
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(draft, l.namesFile())
	}
	if err != nil {
		_ = root.Remove(draft) // Readers ignore it anyway.
	}
	return err
}

// readStoredNames adds a sealed log's stored names to its definitions, and returns their records.
func (l *logFile) readStoredNames() (records []byte) {
	if !l.sealed {
		return nil
	}
	path := filepath.Join(filepath.Dir(filepath.Dir(l.path)), l.namesFile())
	records, err := readNames(path, l.namesHeader())
	found, stacks := newDefinitions(), stackDefinitions{}
	stacks.reset()
	if err == nil {
		_, err = parseDefinitions(records, func(kind wire.Kind, r *fieldReader) {
			if kind == wire.KindDetail {
				found.keep(kind, r)
			}
			stacks.keep(kind, r)
		})
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			l.notes = append(l.notes, wire.Note{Text: fmt.Sprintf("%s is ignored, so the names stored in it are missing: %v", path, err)})
		}
		return nil
	}
	if l.stackDefinitions != nil {
		maps.Copy(l.symbols, stacks.symbols)
		maps.Copy(l.tailCalls, stacks.tailCalls)
	}
	maps.Copy(l.details, found.details)
	l.hasStoredNames = true
	l.dropSolvedProblems()
	return records
}

func readNames(path string, header []byte) (records []byte, err error) {
	const checksumSize = 4
	file, _, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	data, err := io.ReadAll(io.LimitReader(file, maxNamesSize))
	if err != nil {
		return nil, err
	}
	end := len(data) - checksumSize
	if end < 0 || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errors.New("it is damaged")
	}
	records, fits := bytes.CutPrefix(data[:end], header)
	if !fits {
		return nil, errors.New("it belongs to another log")
	}
	return records, nil
}
