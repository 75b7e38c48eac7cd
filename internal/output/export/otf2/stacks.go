package otf2

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/format/mpispec"
)

// code is the functions and stacks of all runs, which are defined when first used.
type code struct {
	regions  map[function]*region
	lines    map[[2]ref]ref
	contexts map[[3]ref]ref
	paths    map[path]*path
}

// function tells a recorded call from mere code of the same name.
type function struct {
	name string
	mpi  bool
}

// A region is a function.
type region struct {
	id   ref
	role byte
	// mpi is set for an MPI function, and polls for one that can return with nothing done.
	mpi, polls bool
	// operation is OTF2's for it, if it is a collective.
	operation  byte
	collective bool
}

// A path is a stack of regions, whatever their lines. The empty one is nil.
type path struct {
	*region
	caller *path
	depth  int
}

// A stack is a path and its calling context, which has the lines.
type stack struct {
	*path
	context ref
}

type stacks struct {
	leafOf func(experiment.StackID) []experiment.Frame
	shown  []stack
}

func newCode() code {
	return code{map[function]*region{}, map[[2]ref]ref{}, map[[3]ref]ref{}, map[path]*path{}}
}

func newStacks(r *run.Run) stacks { return stacks{r.LeafViewer(), make([]stack, r.StackCount())} }

// stack returns a stack as the user has it shown. It is never empty.
func (r *runWriter) stack(id experiment.StackID) stack {
	s := r.shownStack(id)
	if s.path == nil {
		return r.extend(s, &experiment.Frame{Function: experiment.UnknownFunction})
	}
	return s
}

func (r *runWriter) shownStack(id experiment.StackID) stack {
	if id == 0 {
		return stack{context: none}
	} else if r.shown[id].path != nil {
		return r.shown[id]
	}
	s, frames := r.shownStack(r.run.Parent(id)), r.leafOf(id)
	if len(frames) == 0 && replay.Function(r.run.Experiment, id) != "" {
		frames = r.run.Leaf(id) // A call keeps its name even where object_api cuts its stack short.
	}
	for i := range slices.Backward(frames) {
		s = r.extend(s, &frames[i])
	}
	r.shown[id] = s
	return s
}

func (w *writer) extend(s stack, frame *experiment.Frame) stack {
	key, line := path{w.region(frame), s.path, s.length() + 1}, none
	if w.paths[key] == nil {
		w.paths[key] = &key
	}
	if frame.File != "" && frame.Line > 0 {
		place := [2]ref{w.intern(frame.File), ref(frame.Line)}
		line = defineOnce(w, w.lines, place, defSourceLine, place[:])
	}
	context := [3]ref{key.id, line, s.context}
	return stack{w.paths[key], defineOnce(w, w.contexts, context, defContext, context[:])}
}

func defineOnce[K comparable](w *writer, defined map[K]ref, key K, kind byte, fields []ref) ref {
	id, known := defined[key]
	if !known {
		id = w.define(kind, record{}.refs(fields...))
		defined[key] = id
	}
	return id
}

func (p *path) length() int {
	if p == nil {
		return 0
	}
	return p.depth
}

// shared returns the callers that two paths have in common.
func shared(a, b *path) *path {
	for a != b {
		if a.length() > b.length() {
			a = a.caller
		} else {
			b = b.caller
		}
	}
	return a
}

func (w *writer) region(frame *experiment.Frame) *region {
	key := function{frame.Function, frame.MPI}
	if known := w.regions[key]; known != nil {
		return known
	}
	g, paradigm, file := &region{role: roleFunction}, byte(paradigmSampling), none
	if frame.MPI {
		*g, paradigm = regionOfMPI(frame.Function), paradigmMPI
	}
	if frame.File != "" {
		file = w.intern(frame.File)
	}
	name, canonical := w.intern(frame.Function), cmp.Or(frame.Linkage, frame.Function)
	const unknownLine, noFlags = 0, 0
	g.id = w.define(defRegion, record{}.refs(name, w.intern("")).bytes(oldRegionUnknown).
		refs(file, unknownLine, unknownLine, w.intern(canonical)).bytes(g.role, paradigm).refs(noFlags))
	w.regions[key] = g
	return g
}

var functionsByName = sync.OnceValue(func() map[string]mpispec.Function {
	functions := map[string]mpispec.Function{}
	for _, f := range mpispec.Functions() {
		functions[f.Name] = f
	}
	return functions
})

func regionOfMPI(function string) region {
	f := functionsByName()[function]
	g := region{role: roleFunction, mpi: true, polls: f.Poll}
	switch f.Class {
	case mpispec.PointToPoint, mpispec.Completion, mpispec.Probe:
		g.role = rolePointToPoint
	case mpispec.OneSided:
		g.role = roleOneSided
	case mpispec.File:
		g.role = roleFile
	case mpispec.Communicator, mpispec.Lifetime:
		g.collective, g.operation = true, operationCreate
		if strings.HasSuffix(function, "inalize") || strings.HasSuffix(function, "_disconnect") {
			g.operation = operationDestroy
		}
	case mpispec.Collective:
		// Every form of a collective is the same operation: MPI_Ibcast_c, MPIX_Bcast_init, and so on.
		_, name, _ := strings.Cut(strings.ToLower(function), "_")
		name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, "i"), "_c"), "_init")
		name, amongNeighbours := strings.CutPrefix(name, "neighbor_")
		for operation, c := range &collectives {
			if c.name == name {
				g.collective, g.operation, g.role = true, byte(operation), c.role
			}
		}
		if amongNeighbours {
			g.role = roleCollective
		}
	}
	return g
}
