package experiment

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"sync"

	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// definitions is what a log's definitions lane says, in the log's own identifiers. Stacks and
// communicators are only counted: they can be many, so they are read again when they are needed.
type definitions struct {
	pid, parent          int
	ancestors            string // a list of process numbers, nearest first
	host, clock, program string
	readings             []clockReading
	rank                 *rankRecord
	tids                 map[uint64]int
	objects              map[uint64]object
	// onStack says which objects have a frame.
	onStack                    map[uint64]bool
	details                    map[uint64]symbolize.Detail // by object
	frameIDs, siteIDs, commIDs idRange
	marks                      []mark
	offsets                    []offsetReading
	variables                  map[VariableID]Variable
	inside                     *Inside
	placement                  *Placement
	watched                    bool
	openMP                     string
	usage                      usageRecord
	notes                      []wire.Note
	exited                     bool
	exitTime                   uint64
	chunksAtExit               uint64
}

type clockReading struct{ ticks, monotonic, real uint64 }

type offsetReading struct {
	monotonic, reference, roundTrip uint64
	clock                           string
}

type usageRecord struct{ cpu, sampled uint64 }

type mark struct {
	what wire.Mark
	time uint64
}

type rankRecord struct {
	rank, size   uint64
	job, library string
}

type object struct {
	size, modTime int64
	path, buildID string
}

// fieldReader takes fields off the front of data. Past the end it returns zeros and is bad.
type fieldReader struct {
	data []byte
	bad  bool
}

func (r *fieldReader) number() uint64 {
	value, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.data, r.bad = nil, true
		return 0
	}
	r.data = r.data[n:]
	return value
}

func (r *fieldReader) bytes() []byte {
	length := r.number()
	if length > uint64(len(r.data)) {
		r.data, r.bad = nil, true
		return nil
	}
	value := r.data[:length]
	r.data = r.data[length:]
	return value
}

func (r *fieldReader) string() string { return string(r.bytes()) }

// list returns a list as it was encoded, less its count.
func (r *fieldReader) list() []byte {
	count := r.number()
	start := r.data
	for ; count > 0 && !r.bad; count-- {
		r.number()
	}
	return start[:len(start)-len(r.data)]
}

func newDefinitions() definitions {
	return definitions{tids: map[uint64]int{}, objects: map[uint64]object{}, onStack: map[uint64]bool{}, details: map[uint64]symbolize.Detail{}}
}

// A keeper reads the fields of the records that concern it, and keeps them unless the reader is then bad.
type keeper func(wire.Kind, *fieldReader)

var errMalformed = errors.New("a record is malformed, so the rest was skipped")

// parseDefinitions hands records to keep, and returns the size of those that were whole.
func parseDefinitions(records []byte, keep keeper) (size int, err error) {
	body := new(fieldReader)
	for r := (fieldReader{data: records}); len(r.data) > 0; size = len(records) - len(r.data) {
		kind := wire.Kind(r.number())
		*body = fieldReader{data: r.bytes()}
		if r.bad || kind < wire.FirstSized || kind >= wire.KindCall {
			return size, errMalformed
		}
		if keep(kind, body); body.bad {
			return size, errMalformed
		}
	}
	return size, nil
}

func (l *logFile) readDefinitions(file *os.File) {
	l.definitions = newDefinitions()
	c, _ := spareChunks.Get().(*chunk)
	defer spareChunks.Put(c)
	for _, place := range l.streams[definitionsKey] {
		// In a running log, calls found later in the scan may need definitions added since.
		place.header = nil
		loadErr := c.load(file, l.sealed, place)
		size, parseErr := parseDefinitions(c.records, l.definitions.keep)
		l.definedSizes = append(l.definedSizes, size)
		l.loseDefinitions(place, cmp.Or(loadErr, parseErr))
	}
}

// rereadDefinitions hands keep the records that readDefinitions saw, though the log has grown or been sealed since.
func (l *logFile) rereadDefinitions(keep keeper) {
	from := source{path: l.path, sealed: l.sealed}
	c, _ := spareChunks.Get().(*chunk)
	defer spareChunks.Put(c)
	for i, place := range l.streams[definitionsKey] {
		size := l.definedSizes[i]
		if size == 0 {
			continue
		}
		place.header = nil
		err := from.load(c, definitionsKey, place)
		if len(c.records) >= size {
			_, err = parseDefinitions(c.records[:size], keep)
		} else if err == nil {
			err = errCut
		}
		l.loseDefinitions(place, err)
	}
}

func (l *logFile) loseDefinitions(place chunkPlace, err error) {
	if err != nil {
		l.lose("chunk %d of %v: %w", place.sequence, definitionsKey, err)
	}
}

// set assigns a value whose fields were whole.
func set[T any](r *fieldReader, to *T, value T) {
	if !r.bad {
		*to = value
	}
}

func (d *definitions) keep(kind wire.Kind, r *fieldReader) {
	switch kind {
	case wire.KindProcess:
		pid, parent, host, clock, program := r.number(), r.number(), r.string(), r.string(), r.string()
		var ancestors []byte
		if len(r.data) > 0 {
			ancestors = r.list()
		}
		if !r.bad {
			d.pid, d.parent, d.ancestors = int(pid), int(parent), string(ancestors)
			d.host, d.clock, d.program = host, clock, program
		}
	case wire.KindClock:
		set(r, &d.readings, append(d.readings, clockReading{r.number(), r.number(), r.number()}))
	case wire.KindRank:
		rank := &rankRecord{r.number(), r.number(), r.string(), r.string()}
		r.bad = r.bad || rank.rank >= rank.size || rank.size > maxRanks
		set(r, &d.rank, rank)
	case wire.KindThread:
		if thread, tid := r.number(), r.number(); !r.bad {
			d.tids[thread] = int(tid)
		}
	case wire.KindObject:
		if id, file := r.number(), (object{int64(r.number()), int64(r.number()), r.string(), r.string()}); !r.bad {
			d.objects[id] = file
		}
	case wire.KindFrame:
		if frame := r.frame(); !r.bad {
			d.frameIDs.add(frame.id)
			d.onStack[frame.object] = true
		}
	case wire.KindSite:
		d.siteIDs.add(r.number())
	case wire.KindComm:
		d.commIDs.add(r.number())
	case wire.KindDetail:
		if id, detail := r.number(), (symbolize.Detail{Debug: symbolize.Debug(r.number()), Symbols: r.number()}); !r.bad {
			d.details[id] = detail
		}
	case wire.KindNote:
		set(r, &d.notes, append(d.notes, d.readNote(r)))
	case wire.KindExit:
		if time, chunks := r.number(), r.number(); !r.bad {
			d.exited, d.exitTime, d.chunksAtExit = chunks > 0, time, chunks
		}
	case wire.KindMark:
		set(r, &d.marks, append(d.marks, mark{wire.Mark(r.number()), r.number()}))
	case wire.KindOffset:
		set(r, &d.offsets, append(d.offsets, offsetReading{r.number(), r.number(), r.number(), r.string()}))
	case wire.KindVariable:
		id, variable := r.number(), Variable{int(r.number()), r.string(), r.string(), r.string()}
		if r.bad = r.bad || id == 0 || id > math.MaxUint16; !r.bad {
			d.addVariable(VariableID(id), variable)
		}
	case wire.KindInside:
		set(r, &d.inside, &Inside{View(min(r.number(), uint64(ViewMissing))), r.string()})
	case wire.KindPlacement:
		set(r, &d.placement, r.placement())
	case wire.KindWatched:
		d.watched = true
	case wire.KindOpenMP:
		set(r, &d.openMP, r.string())
	case wire.KindUsage:
		set(r, &d.usage, usageRecord{r.number(), r.number()})
	default:
	}
}

func (d *definitions) addVariable(id VariableID, variable Variable) {
	if d.variables == nil {
		d.variables = map[VariableID]Variable{}
	}
	d.variables[id] = variable
}

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}
