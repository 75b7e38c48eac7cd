package experiment

import (
	"encoding/binary"
	"errors"
	"math"
	"os"

	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// definitions is what a log's definitions lane says, in the log's own identifiers.
type definitions struct {
	pid, parent          int
	ancestors            string // a list of process numbers, nearest first
	host, clock, program string
	readings             []clockReading
	rank                 *rankRecord
	tids                 map[uint64]int
	objects              map[uint64]object
	frames               []frameRecord
	sites                []siteRecord
	comms                []commRecord
	symbols              map[code]symbol
	details              map[uint64]symbolize.Detail // by object
	tailCalls            map[step][]tailCall
	marks                []mark
	offsets              []offsetReading
	neighbours           []neighboursRecord
	variables            map[VariableID]Variable
	inside               *Inside
	usage                usageRecord
	notes                []wire.Note
	exited               bool
	exitTime             uint64
	chunksAtExit         uint64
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

// neighboursRecord keeps its list as it was encoded, less its count.
type neighboursRecord struct {
	comm    uint64
	sources string
}

type rankRecord struct {
	rank, size   uint64
	job, library string
}

type object struct {
	size, modTime int64
	path, buildID string
}

// code is an address in one of a log's objects.
type code struct{ object, address uint64 }

type frameRecord struct {
	id, parent uint64
	code
}

type siteRecord struct {
	id, frame uint64
	function  string
}

// commRecord keeps its lists as they were encoded, less their counts.
type commRecord struct {
	id, key       uint64
	local, remote string
}

type symbol struct {
	entry, size uint64
	levels      []wire.Level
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

func (r *fieldReader) list() string {
	count := r.number()
	start := r.data
	for ; count > 0 && !r.bad; count-- {
		r.number()
	}
	return string(start[:len(start)-len(r.data)])
}

func newDefinitions() definitions {
	return definitions{
		tids: map[uint64]int{}, objects: map[uint64]object{}, symbols: map[code]symbol{},
		details: map[uint64]symbolize.Detail{}, tailCalls: map[step][]tailCall{},
	}
}

func (l *logFile) readDefinitions(file *os.File) {
	l.definitions = newDefinitions()
	var c chunk
	for _, place := range l.streams[definitionsKey] {
		// In a running log, calls found later in the scan may need definitions added since.
		place.header = nil
		err := c.load(file, l.sealed, place)
		if parseErr := l.parse(c.records); err == nil {
			err = parseErr
		}
		if err != nil {
			l.lose("chunk %d of %v: %w", place.sequence, definitionsKey, err)
		}
	}
}

var errMalformed = errors.New("a record is malformed, so the rest was skipped")

func (d *definitions) parse(records []byte) error {
	for r := (fieldReader{data: records}); len(r.data) > 0; {
		kind := wire.Kind(r.number())
		body := fieldReader{data: r.bytes()}
		if r.bad || kind < wire.FirstSized || kind >= wire.KindCall {
			return errMalformed
		}
		if keep := d.parseRecord(kind, &body); body.bad {
			return errMalformed
		} else if keep != nil {
			keep()
		}
	}
	return nil
}

// parseRecord reads a record's fields, and returns what keeps them if they prove whole.
func (d *definitions) parseRecord(kind wire.Kind, r *fieldReader) (keep func()) {
	switch kind {
	case wire.KindProcess:
		pid, parent, host, clock, program := r.number(), r.number(), r.string(), r.string(), r.string()
		ancestors := ""
		if len(r.data) > 0 {
			ancestors = r.list()
		}
		return func() {
			d.pid, d.parent, d.ancestors = int(pid), int(parent), ancestors
			d.host, d.clock, d.program = host, clock, program
		}
	case wire.KindClock:
		reading := clockReading{r.number(), r.number(), r.number()}
		return func() { d.readings = append(d.readings, reading) }
	case wire.KindRank:
		rank := &rankRecord{r.number(), r.number(), r.string(), r.string()}
		r.bad = r.bad || rank.rank >= rank.size || rank.size > maxRanks
		return func() { d.rank = rank }
	case wire.KindThread:
		thread, tid := r.number(), r.number()
		return func() { d.tids[thread] = int(tid) }
	case wire.KindObject:
		id, file := r.number(), object{int64(r.number()), int64(r.number()), r.string(), r.string()}
		return func() { d.objects[id] = file }
	case wire.KindFrame:
		frame := frameRecord{r.number(), r.number(), code{r.number(), r.number()}}
		return func() { d.frames = append(d.frames, frame) }
	case wire.KindSite:
		site := siteRecord{r.number(), r.number(), r.string()}
		return func() { d.sites = append(d.sites, site) }
	case wire.KindComm:
		comm := commRecord{r.number(), r.number(), r.list(), r.list()}
		return func() { d.comms = append(d.comms, comm) }
	case wire.KindSymbol:
		at, found := code{r.number(), r.number()}, symbol{entry: r.number(), size: r.number()}
		depth := r.number()
		for r.bad = r.bad || depth > maxDepth; depth > 0 && !r.bad; depth-- {
			level := wire.Level{Function: r.string(), Linkage: r.string(), File: r.string(), Line: int(r.number())}
			found.levels = append(found.levels, level)
		}
		for i := 0; i < len(found.levels) && len(r.data) > 0; i++ { // Format 1 has no origins.
			found.levels[i].Origin, found.levels[i].Local = r.string(), r.number() != 0
		}
		return func() { d.symbols[at] = found }
	case wire.KindDetail:
		id, detail := r.number(), symbolize.Detail{Debug: symbolize.Debug(r.number()), Symbols: r.number()}
		return func() { d.details[id] = detail }
	case wire.KindTailCalls:
		within := step{code{r.number(), r.number()}, code{r.number(), r.number()}, r.string()}
		var calls []tailCall
		for list := (fieldReader{data: []byte(r.list())}); len(list.data) > 0; {
			calls = append(calls, tailCall{code{list.number(), list.number()}, list.number() != 0})
			r.bad = r.bad || list.bad || len(calls) > symbolize.MaxTailFunctions
		}
		return func() { d.tailCalls[within] = calls }
	case wire.KindNote:
		note := d.readNote(r)
		return func() { d.notes = append(d.notes, note) }
	case wire.KindExit:
		time, chunks := r.number(), r.number()
		return func() { d.exited, d.exitTime, d.chunksAtExit = chunks > 0, time, chunks }
	case wire.KindMark:
		turn := mark{wire.Mark(r.number()), r.number()}
		return func() { d.marks = append(d.marks, turn) }
	case wire.KindOffset:
		offset := offsetReading{r.number(), r.number(), r.number(), r.string()}
		return func() { d.offsets = append(d.offsets, offset) }
	case wire.KindNeighbours:
		neighbours := neighboursRecord{r.number(), r.list()}
		return func() { d.neighbours = append(d.neighbours, neighbours) }
	case wire.KindVariable:
		id, variable := r.number(), Variable{int(r.number()), r.string(), r.string(), r.string()}
		r.bad = r.bad || id == 0 || id > math.MaxUint16
		return func() { d.addVariable(VariableID(id), variable) }
	case wire.KindInside:
		inside := &Inside{View(min(r.number(), uint64(ViewMissing))), r.string()}
		return func() { d.inside = inside }
	case wire.KindUsage:
		usage := usageRecord{r.number(), r.number()}
		return func() { d.usage = usage }
	default:
		return nil
	}
}

func (d *definitions) addVariable(id VariableID, variable Variable) {
	if d.variables == nil {
		d.variables = map[VariableID]Variable{}
	}
	d.variables[id] = variable
}
