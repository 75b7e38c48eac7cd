package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/format/wire"
)

// The functions of frames that stand for missing knowledge.
const (
	// TruncatedFunction is the root of a stack whose outer frames could not be found.
	TruncatedFunction = "<Truncated-stack>"
	// UnknownFunction is code that belongs to no file.
	UnknownFunction = "<Unknown>"
	// UnsampledFunction, under a thread's start function, is CPU time that no sample caught.
	UnsampledFunction = "<Unsampled>"
	// BlockedFunction is time for which a thread was blocked, somewhere below its caller.
	BlockedFunction = "<Blocked>"
	// IdleFunction is the whole stack of an OpenMP thread that waits between regions.
	IdleFunction = "<OMP-idle>"
	// OutsideFunction is the root of every stack of a process that belongs to no rank.
	OutsideFunction = "<Outside-ranks>"
)

// Frame is one function on a stack.
type Frame struct {
	// Function is the name to show, and Linkage the name in the object.
	Function, Linkage string
	// Qualifier ends Function if another function has the same name, as in " (ocean.c)".
	Qualifier string
	File      string
	Line      int
	// Object is the path of the executable or library. It is empty for an MPI function. For Python
	// code it is the folder of its installed package or of the standard library, or else its file; see IsPythonLibrary.
	Object string
	// Address is that of the instruction in Object. Entry and Size are those of the
	// function that holds it, which for an inlined frame is the one that it was inlined into.
	Address, Entry, Size uint64
	// Inlined is set when the function was inlined into its caller.
	Inlined bool
	// MPI is set for the MPI function at the leaf of a call's stack.
	MPI bool
	// Python is set for a Python function, which has no Address.
	Python bool
}

// PlainName returns Function without its Qualifier.
func (f Frame) PlainName() string { return strings.TrimSuffix(f.Function, f.Qualifier) }

// StackCount returns a bound on stacks: every StackID, zero included, is less than it.
func (e *Experiment) StackCount() int { return len(e.stacks.nodes) }

// Parent returns a stack less its leaf. The result is less than stack, unless both are zero.
func (e *Experiment) Parent(stack StackID) StackID { return e.stacks.nodes[stack].parent }

// Leaf returns the frames that a stack adds to its parent, innermost first: one, or several
// where functions were inlined. The caller must not change them.
func (e *Experiment) Leaf(stack StackID) []Frame { return e.stacks.leaves[e.stacks.nodes[stack].leaf] }

// Frames returns a whole stack, leaf first.
func (e *Experiment) Frames(stack StackID) []Frame {
	var frames []Frame
	for ; stack != 0; stack = e.Parent(stack) {
		frames = append(frames, e.Leaf(stack)...)
	}
	return frames
}

type stackTree struct {
	nodes  []stackNode
	leaves [][]Frame
	placed []placedFrame
	// openers holds, for a stack that ends in the body of an OpenMP region, the one that opened it.
	openers map[StackID]StackID
	// binaries holds the distinct builds at each path.
	binaries map[string][]Binary
}

type stackNode struct {
	parent StackID
	leaf   uint32
}

// leafKey is an address in an object, or else the name of an MPI or artificial function.
type leafKey struct {
	object   object
	address  uint64
	function string
	// vague stands for the function at the address, and no place in it.
	vague bool
	// body and opener are the leaves that this one joins, if it is the body of an OpenMP region.
	body, opener uint32
}

// stackInterner gives equal stacks of different logs one StackID.
type stackInterner struct {
	tree   *stackTree
	nodes  map[stackNode]StackID
	leaves map[leafKey]uint32
	depths []int32 // by StackID
	// paths holds the first path of each build, so that its copies are one object.
	paths map[object]string
	// placedUpTo holds, by leaf, how many frames were placed once it was made.
	placedUpTo []int
	// machine is set if stacks are to stay as the processor had them.
	machine bool

	// These are of the log being added.
	frames, sites []StackID
	leafAt        map[tailCall]uint32
	python        pythonView
}

func newStackInterner(tree *stackTree, machine bool) *stackInterner {
	*tree = stackTree{nodes: []stackNode{{}}, leaves: [][]Frame{nil}, binaries: map[string][]Binary{}, openers: map[StackID]StackID{}}
	return &stackInterner{tree: tree, machine: machine, leaves: map[leafKey]uint32{}, depths: []int32{0}, placedUpTo: []int{0}, paths: map[object]string{}}
}

func (s *stackInterner) leaf(key leafKey, frames func() []Frame) uint32 {
	leaf, ok := s.leaves[key]
	if !ok {
		leaf = uint32(len(s.tree.leaves))
		s.tree.leaves, s.leaves[key] = append(s.tree.leaves, frames()), leaf
		s.placedUpTo = append(s.placedUpTo, len(s.tree.placed))
	}
	return leaf
}

func (s *stackInterner) child(parent StackID, leaf uint32) StackID {
	node := stackNode{parent, leaf}
	id, ok := s.nodes[node]
	if !ok {
		id = StackID(len(s.tree.nodes))
		s.tree.nodes, s.nodes[node] = append(s.tree.nodes, node), id
		s.depths = append(s.depths, s.depths[parent]+int32(len(s.tree.leaves[leaf])))
	}
	return id
}

func (s *stackInterner) named(parent StackID, function string, mpi bool) StackID {
	return s.child(parent, s.leaf(leafKey{function: function}, func() []Frame { return []Frame{{Function: function, MPI: mpi}} }))
}

// at adds the functions at an address of a log.
func (s *stackInterner) at(parent StackID, l *logFile, at code, vague bool) StackID {
	leaf, known := s.leafAt[tailCall{at, vague}]
	if !known {
		leaf = s.leafOf(l, at, vague)
		s.leafAt[tailCall{at, vague}] = leaf
	}
	if s.foldsOpenMP(l) {
		return s.foldedChild(parent, leaf)
	}
	return s.child(parent, leaf)
}

func (s *stackInterner) leafOf(l *logFile, at code, vague bool) uint32 {
	file := l.objects[at.object]
	return s.leaf(leafKey{object: file.identity(), address: at.address, vague: vague}, func() []Frame {
		path, found := cmp.Or(s.paths[file.identity()], file.path), l.symbols[at]
		s.paths[file.identity()] = path
		if vague && len(found.levels) > 0 {
			outer := found.levels[len(found.levels)-1]
			outer.Line = 0
			found.levels = []wire.Level{outer}
		}
		frames := found.frames(path, at.address)
		for i, level := range found.levels {
			if level.Local {
				s.tree.placed = append(s.tree.placed, placedFrame{&frames[i], origin{level.Origin, path}})
			} else if level.Origin != "" {
				s.tree.placed = append(s.tree.placed, placedFrame{&frames[i], origin{source: level.Origin}})
			}
		}
		return frames
	})
}

// withTailCalls adds the functions that had left the stack by the end of a step.
func (s *stackInterner) withTailCalls(stack StackID, l *logFile, frame uint64, within step) StackID {
	for _, call := range l.tailCalls[within] {
		if _, known := l.objects[call.object]; known && s.depths[stack] < maxDepth && !s.python.hides(frame, call.code) {
			stack = s.at(stack, l, call.code, call.vague)
		}
	}
	return stack
}

// add interns a log's stacks, and returns them by frame and by site until the next call. Zero marks an undefined one.
func (s *stackInterner) add(l *logFile, outside bool) (frames, sites []StackID) {
	for _, file := range l.objects {
		build := file.identity()
		binary := Binary{build.buildID, build.size, build.modTime}
		if known := s.tree.binaries[file.path]; !slices.Contains(known, binary) {
			s.tree.binaries[file.path] = append(known, binary)
		}
	}
	s.frames, s.sites = zeroedFor(l.frameIDs, l, s.frames), zeroedFor(l.siteIDs, l, s.sites)
	frames, sites, s.leafAt = s.frames, s.sites, make(map[tailCall]uint32, len(l.symbols))
	if s.nodes == nil { // The first log is a fair guess at the whole.
		size := len(frames) + len(sites)
		s.nodes, s.tree.nodes, s.depths = make(map[stackNode]StackID, size), slices.Grow(s.tree.nodes, size), slices.Grow(s.depths, size)
	}
	if outside {
		frames[0] = s.named(0, OutsideFunction, false)
	}
	s.python = pythonView{s, l, map[uint64]uint64{}}
	broken, tooDeep := false, false
	caller := func(frame uint64, to code, function string) StackID {
		switch {
		case frame >= uint64(len(frames)) || frame != 0 && frames[frame] == 0:
			broken = true
		case s.depths[frames[frame]] >= maxDepth:
			tooDeep = true
		default:
			return s.withTailCalls(frames[frame], l, frame, step{l.codeOf(frame), to, function})
		}
		return s.named(frames[0], TruncatedFunction, false)
	}
	openers := regionSites(l)
	for _, frame := range l.frames {
		if frame.id == 0 || frame.id >= uint64(len(frames)) {
			continue
		}
		if stack, ok := s.python.place(frame, frames); ok {
			frames[frame.id] = stack
			continue
		}
		parent := caller(frame.parent, frame.code, "")
		switch _, known := l.objects[frame.object]; {
		case known:
			frames[frame.id] = s.at(parent, l, frame.code, false)
		case frame.endsRuntime():
			frames[frame.id] = s.afterRuntime(parent, l, frame, func(id uint64) StackID {
				if site, known := openers[id]; known {
					return caller(site.frame, code{}, *site.function)
				}
				return parent
			})
		case frame.code == code{address: wire.AddressTruncated}:
			frames[frame.id] = s.named(parent, TruncatedFunction, false)
		case frame.code == code{address: wire.AddressUnsampled}:
			frames[frame.id] = s.named(parent, UnsampledFunction, false)
		case frame.code == code{address: wire.AddressBlocked}:
			frames[frame.id] = s.named(parent, BlockedFunction, false)
		default:
			broken = broken || frame.object != 0
			frames[frame.id] = s.named(parent, UnknownFunction, false)
		}
	}
	for _, site := range l.sites {
		if site.id != 0 && site.id < uint64(len(sites)) && !site.opensRegion() {
			sites[site.id] = s.named(caller(site.frame, code{}, *site.function), *site.function, true)
		}
	}
	if broken {
		l.lose("some stacks name frames or objects that are not defined")
	}
	if tooDeep {
		l.lose("some stacks were cut at the limit of %d frames", maxDepth)
	}
	return frames, sites
}

// identity is equal for the same build, wherever each process found it.
func (o object) identity() object {
	if o.buildID != "" {
		return object{buildID: o.buildID}
	}
	return o
}

func (s symbol) frames(path string, address uint64) []Frame {
	levels := s.levels
	if len(levels) == 0 {
		levels = []wire.Level{{Function: fmt.Sprintf("%s+%#x", filepath.Base(path), address)}}
	}
	frames := make([]Frame, len(levels))
	for i, level := range levels {
		frames[i] = Frame{
			Function: level.Function, Linkage: level.Linkage, File: level.File, Line: level.Line,
			Object: path, Address: address, Entry: s.entry, Size: s.size, Inlined: i < len(levels)-1,
		}
	}
	return frames
}
