package timeline

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/base/words"
)

// stacks holds the stacks of calls as a tree, in which each text stands once.
type stacks struct {
	Texts []string `json:"texts"`
	// Frames are each a caller, which is -1 at the root, and the texts of a function and its source line.
	Frames [][3]int32 `json:"frames"`
	// Sites are each the text of an MPI function, its kind, and its innermost frame.
	Sites [][3]int32 `json:"sites"`

	texts  map[string]int32
	frames map[[3]int32]int32
	sites  map[sourceStack]int32
	// innermost has, by stack, one more than the index of its innermost frame, or zero.
	innermost map[*source][]int32
	viewers   map[*source]func(experiment.StackID) []experiment.Frame
}

type sourceStack struct {
	source *source
	stack  experiment.StackID
}

func newStacks() stacks {
	return stacks{
		texts: map[string]int32{}, frames: map[[3]int32]int32{}, sites: map[sourceStack]int32{}, innermost: map[*source][]int32{},
		viewers: map[*source]func(experiment.StackID) []experiment.Frame{},
	}
}

// intern returns the index of a key's value in a list, to which it adds the value if the key is new.
func intern[K comparable, V any](indexes map[K]int32, list *[]V, key K, value func() V) int32 {
	index, known := indexes[key]
	if !known {
		*list = append(*list, value())
		index = int32(len(*list) - 1)
		indexes[key] = index
	}
	return index
}

func (s *stacks) text(text string) int32 {
	return intern(s.texts, &s.Texts, text, func() string { return shorten(text) })
}

// leafOf returns the frames that a stack adds to its parent.
func (s *stacks) leafOf(from *source, stack experiment.StackID) []experiment.Frame {
	if s.viewers[from] == nil {
		s.viewers[from] = from.run.LeafViewer()
	}
	return s.viewers[from](stack)
}

// frame returns the index of a stack's innermost frame, or -1.
func (s *stacks) frame(from *source, stack experiment.StackID) int32 {
	if stack == 0 {
		return -1
	}
	if s.innermost[from] == nil {
		s.innermost[from] = make([]int32, from.run.StackCount())
	}
	if known := s.innermost[from][stack]; known != 0 {
		return known - 1
	}
	at := s.frame(from, from.run.Parent(stack))
	for _, frame := range slices.Backward(s.leafOf(from, stack)) {
		var line string
		if frame.File != "" {
			line = fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
		node := [3]int32{at, s.text(frame.Function), s.text(line)}
		at = intern(s.frames, &s.Frames, node, func() [3]int32 { return node })
	}
	s.innermost[from][stack] = at + 1
	return at
}

func (s *stacks) site(from *source, stack experiment.StackID) int32 {
	return intern(s.sites, &s.Sites, sourceStack{from, stack}, func() [3]int32 {
		return [3]int32{s.text(replay.Function(from.run.Experiment, stack)), int32(from.kinds[stack]), s.frame(from, stack)}
	})
}

const longestText = 300

func shorten(text string) string { return words.Shorten(text, longestText) }
