package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// A logFile is one log, raw or sealed: where its chunks are, and its definitions.
type logFile struct {
	path    string
	sealed  bool
	header  wire.LogHeader
	streams map[streamKey][]chunkPlace
	// owner is the ID of a sealed log's experiment, or zero if that is unknown.
	owner uint64
	// stored counts the bytes in the chunks found.
	stored int64
	// abandoned is set if the search for chunks gave up before the end of the file.
	abandoned bool
	definitions
	// definedSizes holds, for each chunk of definitions, the size of the records that could be read.
	definedSizes []int
	*stackDefinitions
	hasStoredNames bool
	// guessed stands for the details that format 1 lacks.
	guessed map[uint64]symbolize.Detail
	// unreadable is why nothing could be read, and damage what was lost from the rest.
	unreadable error
	damage     []error
}

type streamKey struct {
	rank   int32
	thread uint32
	lane   wire.Lane
}

var definitionsKey = streamKey{rank: wire.OwnRank, lane: wire.LaneDefinitions}

type chunkPlace struct {
	offset   int64
	size     uint32 // in the file
	sequence uint32
	// header is set in the last chunk of a raw stream, which may still be growing, and in a
	// sealed one that ends inside a call.
	header *wire.ChunkHeader
}

// listLogs returns the path of each log by name. A sealed log hides its raw form.
func listLogs(path string) (map[string]string, error) {
	folder := filepath.Join(path, logsFolder)
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	logs := map[string]string{}
	for _, suffix := range []string{rawSuffix, sealedSuffix} {
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && !strings.HasPrefix(name, ".") {
				logs[name] = filepath.Join(folder, entry.Name())
			}
		}
	}
	return logs, nil
}

func readLogs(paths []string) []*logFile {
	logs := make([]*logFile, len(paths))
	for i, path := range paths {
		logs[i] = newLogFile(path)
	}
	parallel.All(logs, func(l *logFile) {
		*l = *readLog(l.path)
	})
	return logs
}

func readLog(path string) *logFile {
	l := newLogFile(path)
	err := l.read()
	if err == nil && l.lacksLastChunks() {
		// The process may have begun them, and exited, while it was being read.
		l = newLogFile(path)
		if err = l.read(); l.lacksLastChunks() {
			l.lose("it is cut short or changed, and lacks chunks: the process wrote %d", l.chunksAtExit)
		}
	}
	if err != nil {
		l.unreadable = fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return l
}

func newLogFile(path string) *logFile {
	return &logFile{path: path, sealed: strings.HasSuffix(path, sealedSuffix), streams: map[streamKey][]chunkPlace{}}
}

// lacksLastChunks reports whether a raw log has lost chunks that leave no gap in a sequence.
func (l *logFile) lacksLastChunks() bool {
	var begun uint64
	for _, chunks := range l.streams {
		begun += uint64(chunks[len(chunks)-1].sequence) + 1
	}
	return !l.sealed && begun < l.chunksAtExit
}

// openRegular refuses what could make a reader hang: pipes, devices, and the kernel's files, which have no size.
func openRegular(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("it is not a regular file")
	case info.Size() == 0:
		return nil, 0, errors.New("it is empty")
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}

func (l *logFile) read() error {
	file, _, err := openRegular(l.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	scan := l.scanRaw
	if l.sealed {
		scan = l.scanSealed
	}
	if err := scan(file); err != nil {
		return err
	}
	for _, key := range l.streamKeys() {
		l.orderChunks(key)
	}
	l.readDefinitions(file)
	return nil
}

func (l *logFile) checkHeader(magic string) error {
	switch {
	case string(l.header.Magic[:]) != magic:
		return errors.New("it does not start as a log does")
	case l.header.Version < 1 || l.header.Version > wire.Version:
		return fmt.Errorf("it has format %d, and this program reads 1 to %d", l.header.Version, wire.Version)
	}
	return nil
}

func (l *logFile) lose(format string, args ...any) {
	l.damage = append(l.damage, &LogError{l.path, fmt.Errorf(format, args...)})
}

func (k streamKey) valid() bool {
	return k.lane <= wire.LaneSamples && k.rank >= wire.OwnRank && k.rank < maxRanks && k.thread < maxThreads
}

func (k streamKey) String() string {
	if k.lane == wire.LaneDefinitions {
		return "the definitions"
	}
	name := fmt.Sprintf("the calls of thread %d", k.thread)
	if k.lane == wire.LaneSamples {
		name = fmt.Sprintf("the samples of thread %d", k.thread)
	}
	if k.rank != wire.OwnRank {
		name += fmt.Sprintf(" of rank %d", k.rank)
	}
	return name
}

// searchedTooLong gives up on a log that is nearly all holes or rubbish.
func (l *logFile) searchedTooLong(searched, offset int64) bool {
	if searched <= maxSearch+l.stored {
		return false
	}
	l.abandoned = true
	l.lose("the rest was skipped from byte %d, for over %d MiB hold no chunk", offset, maxSearch>>20)
	return true
}

func (l *logFile) addChunk(key streamKey, place chunkPlace) {
	if key.lane == wire.LaneDefinitions {
		key = definitionsKey
	}
	l.streams[key] = append(l.streams[key], place)
}

// streamKeys returns the streams in a fixed order, the definitions first.
func (l *logFile) streamKeys() []streamKey {
	return slices.SortedFunc(maps.Keys(l.streams), func(a, b streamKey) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.thread, b.thread), cmp.Compare(a.lane, b.lane))
	})
}

// orderChunks sorts a stream's chunks, and notices those that are missing or repeated.
func (l *logFile) orderChunks(key streamKey) {
	found := l.streams[key]
	slices.SortStableFunc(found, func(a, b chunkPlace) int { return cmp.Compare(a.sequence, b.sequence) })
	chunks := slices.CompactFunc(found, func(a, b chunkPlace) bool { return a.sequence == b.sequence })
	if len(chunks) < len(found) {
		l.lose("%v repeat chunks, which were skipped", key)
	}
	last := len(chunks) - 1
	if missing := int64(chunks[last].sequence) - int64(last); missing > 0 {
		l.lose("%v lack %d of %d chunks", key, missing, int64(len(chunks))+missing)
	}
	for i := range last {
		chunks[i].header = nil
	}
	l.streams[key] = chunks
}
