package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// A step of a stack leads from a call to the next frame, or else to an MPI function.
type step struct {
	from, to code
	function string
}

// A tailCall is a function that ran within a step. If vague, only the function at its code is known.
type tailCall struct {
	code
	vague bool
}

// steps returns the distinct steps of a log's stacks between objects that it defines.
func (l *logFile) steps() (steps []step) {
	seen := map[step]bool{}
	add := func(s step) {
		_, fromKnown := l.objects[s.from.object]
		if _, toKnown := l.objects[s.to.object]; fromKnown && (toKnown || s.function != "") && !seen[s] {
			seen[s], steps = true, append(steps, s)
		}
	}
	for _, frame := range l.frames {
		add(step{from: l.codeOf(frame.parent), to: frame.code})
	}
	for _, site := range l.sites {
		add(step{from: l.codeOf(site.frame), function: *site.function})
	}
	return steps
}

// tailFinder does the work once for all the processes that had loaded the same builds.
type tailFinder struct {
	builds    builds
	processes map[string]*symbolize.Process
	found     map[tailQuery][]symbolize.TailCall
}

type tailQuery struct {
	process *symbolize.Process
	call    symbolize.Place
	callee  symbolize.Callee
}

func newTailFinder(all builds) *tailFinder {
	return &tailFinder{all, map[string]*symbolize.Process{}, map[tailQuery][]symbolize.TailCall{}}
}

// addTo gives a log the tail calls that it lacks, and returns them as records.
func (f *tailFinder) addTo(l *logFile) (records [][]byte) {
	images, ids, used := map[uint64]*symbolize.Image{}, map[*symbolize.Image]uint64{}, l.onStack
	for _, id := range slices.Sorted(maps.Keys(l.objects)) {
		image := f.builds[l.objects[id].identity()].image
		if earlier, listed := ids[image]; !listed || used[id] && !used[earlier] {
			ids[image] = id
		}
		images[id] = image
	}
	process := f.process(slices.Collect(maps.Keys(ids)))
	for _, s := range l.steps() {
		if l.symbols[s.from].worth() < namedWithLine {
			continue
		}
		callee := wire.Level{Function: s.function}
		if levels := l.symbols[s.to].levels; len(levels) > 0 {
			callee = levels[len(levels)-1]
		}
		query := tailQuery{process, symbolize.Place{Image: images[s.from.object], Address: s.from.address}, symbolize.Callee{
			Place: symbolize.Place{Image: images[s.to.object], Address: s.to.address}, Name: cmp.Or(callee.Linkage, callee.Function),
		}}
		found, asked := f.found[query]
		if !asked {
			found = process.TailCalls(query.call, query.callee)
			f.found[query] = found
		}
		var calls []tailCall
		for _, call := range slices.Backward(found) {
			symbol := newSymbol(call.Symbol)
			// A function that jumps to a part of itself has not called itself.
			if outer := symbol.levels[len(symbol.levels)-1]; outer.Function != callee.Function || outer.Origin != callee.Origin {
				at := code{ids[call.Image], call.Address}
				callee, calls = outer, slices.Insert(calls, 0, tailCall{at, call.Vague})
				records = append(records, l.takeSymbol(at, symbol)...)
			}
		}
		if old := l.tailCalls[s]; len(calls) >= len(old) && !slices.Equal(calls, old) {
			l.tailCalls[s], records = calls, append(records, s.record(calls))
		}
	}
	return records
}

func (f *tailFinder) process(images []*symbolize.Image) *symbolize.Process {
	names := make([]string, len(images))
	for i, image := range images {
		names[i] = fmt.Sprintf("%p", image)
	}
	slices.Sort(names)
	key := fmt.Sprint(names)
	if f.processes[key] == nil {
		f.processes[key] = symbolize.NewProcess(images)
	}
	return f.processes[key]
}

func (s step) record(calls []tailCall) []byte {
	var list []uint64
	for _, call := range calls {
		var vague uint64
		if call.vague {
			vague = 1
		}
		list = append(list, call.object, call.address, vague)
	}
	return wire.TailCallsRecord(s.from.object, s.from.address, s.to.object, s.to.address, s.function, list)
}
