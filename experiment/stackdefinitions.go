package experiment

import (
	"cmp"
	"slices"

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// stackDefinitions is what a log says of its stacks, in its own identifiers. It is large, and much
// the same in every log, so a log has it only within withStacks.
type stackDefinitions struct {
	frames    []frameRecord // in order of identifier
	sites     []siteRecord
	functions map[string]*string // of the sites
	symbols   map[code]symbol
	tailCalls map[step][]tailCall
	links     map[uint64]uint64 // of the frames that are markers

	pythonFunctions map[uint64]pythonFunction
}

// code is an address in one of a log's objects.
type code struct{ object, address uint64 }

type frameRecord struct {
	id, parent uint64
	code
}

type siteRecord struct {
	id, frame uint64
	function  *string
}

type symbol struct {
	entry, size uint64
	levels      []wire.Level
}

// withStacks calls use for each log in turn, while that log has its stackDefinitions.
func withStacks(logs []*logFile, use func(*logFile)) {
	const mostAtOnce = 4 // More would only wait for use, and take memory.
	spaces := make([]stackDefinitions, min(parallel.Workers(), mostAtOnce))
	for batch := range slices.Chunk(logs, len(spaces)) {
		for i, l := range batch {
			l.stackDefinitions = &spaces[i]
		}
		parallel.All(batch, (*logFile).readStacks)
		for _, l := range batch {
			use(l)
			l.guessDetails()
			l.stackDefinitions = nil
		}
	}
}

func (l *logFile) readStacks() {
	d := l.stackDefinitions
	d.reset()
	d.frames, d.sites = slices.Grow(d.frames, l.frameIDs.count), slices.Grow(d.sites, l.siteIDs.count)
	l.rereadDefinitions(d.keep)
	if l.hasStoredNames {
		l.readStoredNames()
	}
	byID := func(a, b frameRecord) int { return cmp.Compare(a.id, b.id) }
	if !slices.IsSortedFunc(d.frames, byID) {
		slices.SortStableFunc(d.frames, byID)
	}
}

func (d *stackDefinitions) reset() {
	*d = stackDefinitions{d.frames[:0], d.sites[:0], map[string]*string{}, make(map[code]symbol, len(d.symbols)), map[step][]tailCall{}, map[uint64]uint64{}, map[uint64]pythonFunction{}}
}

func (d *stackDefinitions) keep(kind wire.Kind, r *fieldReader) {
	switch kind {
	case wire.KindFrame:
		if frame := r.frame(); !r.bad {
			d.frames = append(d.frames, frame)
			if len(r.data) > 0 {
				d.links[frame.id] = r.number()
			}
		}
	case wire.KindSite:
		if id, frame, name := r.number(), r.number(), r.bytes(); !r.bad {
			if d.functions[string(name)] == nil {
				d.functions[string(name)] = new(string(name))
			}
			d.sites = append(d.sites, siteRecord{id, frame, d.functions[string(name)]})
		}
	case wire.KindSymbol:
		if at, found := r.code(), r.symbol(); !r.bad {
			d.symbols[at] = found
		}
	case wire.KindTailCalls:
		if within, calls := (step{r.code(), r.code(), r.string()}), r.tailCalls(); !r.bad {
			d.tailCalls[within] = calls
		}
	case wire.KindPythonFunction:
		if id, function := r.number(), (pythonFunction{r.string(), r.number() != 0, r.string(), r.number()}); !r.bad && id != 0 {
			d.pythonFunctions[id] = function
		}
	default:
	}
}

// codeOf returns the code of a frame, or zero if it is not defined.
func (d *stackDefinitions) codeOf(frame uint64) code {
	at, found := int(frame-1), frame-1 < uint64(len(d.frames)) && d.frames[frame-1].id == frame
	if !found {
		at, found = slices.BinarySearchFunc(d.frames, frame, func(f frameRecord, id uint64) int { return cmp.Compare(f.id, id) })
	}
	if !found || frame == 0 {
		return code{}
	}
	return d.frames[at].code
}

func (r *fieldReader) code() code { return code{r.number(), r.number()} }

func (r *fieldReader) frame() frameRecord { return frameRecord{r.number(), r.number(), r.code()} }

func (r *fieldReader) symbol() symbol {
	found := symbol{entry: r.number(), size: r.number()}
	depth := r.number()
	for r.bad = r.bad || depth > maxDepth; depth > 0 && !r.bad; depth-- {
		level := wire.Level{Function: r.string(), Linkage: r.string(), File: r.string(), Line: int(r.number())}
		found.levels = append(found.levels, level)
	}
	for i := 0; i < len(found.levels) && len(r.data) > 0; i++ { // Format 1 has no origins.
		found.levels[i].Origin, found.levels[i].Local = r.string(), r.number() != 0
	}
	return found
}

func (r *fieldReader) tailCalls() (calls []tailCall) {
	for list := (fieldReader{data: r.list()}); len(list.data) > 0; {
		calls = append(calls, tailCall{list.code(), list.number() != 0})
		r.bad = r.bad || list.bad || len(calls) > symbolize.MaxTailFunctions
	}
	return calls
}
