package experiment

import (
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// The user's view of an OpenMP thread's stack has none of the runtime's frames, and the body of a region, which the
// compiler has made a function, takes the place of the function that opened it:
//
//	machine: start_thread > gomp_thread_start > sweep [OpenMP region 0]:27 > relax
//	opener:  main > sweep:25
//	user:    main > sweep:27 > relax

// Enclosing returns the stack that opened the OpenMP region in whose body a stack ends, and for any other its Parent.
// The result is less than stack, unless both are zero.
func (e *Experiment) Enclosing(stack StackID) StackID {
	if opener, isBody := e.stacks.openers[stack]; isBody {
		return opener
	}
	return e.Parent(stack)
}

func (s *stackInterner) foldsOpenMP(l *logFile) bool { return !s.machine && l.openMP != "" }

func (f frameRecord) endsRuntime() bool {
	return f.object == 0 && f.address >= wire.AddressIdle && f.address <= wire.AddressRuntime
}

func (site siteRecord) opensRegion() bool {
	return strings.HasPrefix(*site.function, "GOMP_") || strings.HasPrefix(*site.function, "__kmpc_")
}

func regionSites(l *logFile) map[uint64]siteRecord {
	sites := map[uint64]siteRecord{}
	for _, site := range l.sites {
		if site.opensRegion() {
			sites[site.id] = site
		}
	}
	return sites
}

// afterRuntime returns the stack of a marker that follows the runtime's frames.
func (s *stackInterner) afterRuntime(native StackID, l *logFile, marker frameRecord, opener func(site uint64) StackID) StackID {
	link := l.links[marker.id]
	switch {
	case !s.foldsOpenMP(l):
		return native
	case marker.address == wire.AddressIdle:
		return s.named(s.frames[0], IdleFunction, false)
	case marker.address == wire.AddressRegion:
		return opener(link)
	case link < marker.id && s.tree.nodes[s.frames[link]].parent != 0:
		return s.tree.nodes[s.frames[link]].parent
	}
	return native
}

// foldedChild is child for the user's view.
func (s *stackInterner) foldedChild(parent StackID, leaf uint32) StackID {
	frames, opener := s.tree.leaves[leaf], s.tree.nodes[parent]
	host, isBody := symbolize.OutlinedFrom(frames[len(frames)-1].Function)
	if !isBody {
		return s.child(parent, leaf)
	}
	outer := s.tree.leaves[opener.leaf]
	switch {
	case len(outer) > 0 && outer[0].Object != "" && (host == "" || host == outer[0].Function):
		stack := s.child(opener.parent, s.joined(leaf, opener.leaf, host))
		s.tree.openers[stack] = parent
		return stack
	case host != "": // A task, which any thread may run anywhere, or a region that was opened by a tail call.
		return s.child(parent, s.joined(leaf, 0, host))
	}
	return s.child(parent, leaf)
}

// joined returns a leaf with the body's lines and the opener's names. Without an opener, the body is named as its host.
func (s *stackInterner) joined(body, opener uint32, host string) uint32 {
	return s.leaf(leafKey{body: body, opener: opener}, func() []Frame {
		inner, outer := s.tree.leaves[body], s.tree.leaves[opener]
		// Clang may wrap one outlined function in another.
		at := slices.IndexFunc(inner, func(f Frame) bool { _, is := symbolize.OutlinedFrom(f.Function); return is })
		if opener == 0 {
			outer = []Frame{inner[len(inner)-1]}
			outer[0].Function = host
		}
		frames := slices.Concat(inner[:at], outer)
		frames[at].File, frames[at].Line = inner[at].File, inner[at].Line
		for i := at; i < len(frames); i++ {
			frames[i].Object, frames[i].Address, frames[i].Entry, frames[i].Size = inner[0].Object, inner[0].Address, inner[0].Entry, inner[0].Size
		}
		s.placeLike(frames[:at], body)
		s.placeLike(frames[at:], opener)
		return frames
	})
}

// placeLike gives copies of a leaf's first frames the origins that those have.
func (s *stackInterner) placeLike(copies []Frame, leaf uint32) {
	for _, placed := range s.tree.placed[s.placedUpTo[max(leaf, 1)-1]:s.placedUpTo[leaf]] {
		for i := range min(len(copies), len(s.tree.leaves[leaf])) {
			if placed.frame == &s.tree.leaves[leaf][i] {
				s.tree.placed = append(s.tree.placed, placedFrame{&copies[i], placed.origin})
			}
		}
	}
}
