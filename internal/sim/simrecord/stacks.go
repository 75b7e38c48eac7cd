package simrecord

import (
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/waitall/waitall/internal/format/wire"
)

// stacks defines frames and their symbols in the log, for calls and for the sampler at once.
type stacks struct {
	log    *wire.Log
	object uint32
	bias   uintptr

	mutex  sync.Mutex
	frames map[frameKey]uint32
	named  map[uintptr]bool
}

type frameKey struct {
	parent, object uint32
	address        uint64
}

func newStacks(log *wire.Log, program executable) *stacks {
	return &stacks{
		log:    log,
		object: log.Object(program.size, program.modTime, program.path, program.buildID),
		bias:   program.bias,
		frames: map[frameKey]uint32{},
		named:  map[uintptr]bool{},
	}
}

// define returns the frame of the program's part of a stack, given as by runtime.Callers.
func (s *stacks) define(pcs []uintptr) uint32 {
	frames, whole := programFrames(pcs)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var id uint32
	if !whole {
		id = s.frame(frameKey{address: wire.AddressTruncated})
	}
	for len(frames) > 0 {
		// A frame of the log is a function and those inlined into it, which have no Func.
		first := len(frames) - 1
		for first > 0 && frames[first-1].Func == nil && frames[first-1].Entry == frames[first].Entry {
			first--
		}
		s.name(frames[first:])
		id = s.frame(frameKey{id, s.object, uint64(frames[first].PC - s.bias)})
		frames = frames[:first]
	}
	return id
}

func (s *stacks) frame(key frameKey) uint32 {
	id, ok := s.frames[key]
	if !ok {
		id = s.log.Frame(key.parent, key.object, key.address)
		s.frames[key] = id
	}
	return id
}

// name writes the symbol of an address, from its functions, innermost first.
func (s *stacks) name(functions []runtime.Frame) {
	pc, entry := functions[0].PC, functions[0].Entry
	if s.named[pc] {
		return
	}
	s.named[pc] = true
	levels := make([]wire.Level, len(functions))
	for i, f := range functions {
		levels[i] = wire.Level{Function: f.Function, File: f.File, Line: f.Line}
	}
	s.log.Symbol(s.object, uint64(pc-s.bias), uint64(entry-s.bias), uint64(functionSize(entry)), levels)
}

// programFrames returns a stack's frames, innermost first, without those that start the rank and those
// from the first call into the runtime inwards. It also reports whether the stack reached its root.
func programFrames(pcs []uintptr) (frames []runtime.Frame, whole bool) {
	for iterator, more := runtime.CallersFrames(pcs), true; more; {
		var frame runtime.Frame
		if frame, more = iterator.Next(); frame.Entry != 0 {
			frames = append(frames, frame)
		}
	}
	whole = len(frames) > 0 && frames[len(frames)-1].Function == "runtime.goexit"
	for whole && len(frames) > 0 && isScaffolding(frames[len(frames)-1].Function) {
		frames = frames[:len(frames)-1]
	}
	for i := range slices.Backward(frames) {
		if isOurs(frames[i].Function) {
			return frames[i+1:], whole
		}
	}
	return frames, whole
}

func isScaffolding(function string) bool {
	return function == "runtime.goexit" || function == "runtime.corostart" ||
		strings.HasPrefix(function, "iter.Pull") || isOurs(function)
}

func isOurs(function string) bool {
	name, ok := strings.CutPrefix(function, "github.com/waitall/waitall/")
	return ok && (strings.HasPrefix(name, "mpi.") || strings.HasPrefix(name, "internal/sim.") ||
		strings.HasPrefix(name, "internal/sim/simrecord."))
}

// functionSize returns the distance from a function's entry to the next function's.
func functionSize(entry uintptr) uintptr {
	const largest = 1 << 26
	return uintptr(sort.Search(largest, func(offset int) bool {
		function := runtime.FuncForPC(entry + uintptr(offset))
		return function == nil || function.Entry() != entry
	}))
}
