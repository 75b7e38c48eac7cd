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
	Frames [][3]int64 `json:"frames"`
	// Sites are each the text of an MPI function, its kind, and its innermost frame.
	Sites [][3]int64 `json:"sites"`

	texts            map[string]int64
	frames           map[[3]int64]int64
	sites, innermost map[sourceStack]int64
	viewers          map[*source]func(experiment.StackID) []experiment.Frame
}

type sourceStack struct {
	source *source
	stack  experiment.StackID
}

func newStacks() stacks {
	return stacks{
		texts: map[string]int64{}, frames: map[[3]int64]int64{}, sites: map[sourceStack]int64{}, innermost: map[sourceStack]int64{},
		viewers: map[*source]func(experiment.StackID) []experiment.Frame{},
	}
}

// intern returns the index of a key's value in a list, to which it adds the value if the key is new.
func intern[K comparable, V any](indexes map[K]int64, list *[]V, key K, value func() V) int64 {
	index, known := indexes[key]
	if !known {
		*list = append(*list, value())
		index = int64(len(*list) - 1)
		indexes[key] = index
	}
	return index
}

func (s *stacks) text(text string) int64 {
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
func (s *stacks) frame(from *source, stack experiment.StackID) int64 {
	if stack == 0 {
		return -1
	} else if at, known := s.innermost[sourceStack{from, stack}]; known {
		return at
	}
	at := s.frame(from, from.run.Parent(stack))
	for _, frame := range slices.Backward(s.leafOf(from, stack)) {
		var line string
		if frame.File != "" {
			line = fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
		node := [3]int64{at, s.text(frame.Function), s.text(line)}
		at = intern(s.frames, &s.Frames, node, func() [3]int64 { return node })
	}
	s.innermost[sourceStack{from, stack}] = at
	return at
}

func (s *stacks) site(from *source, stack experiment.StackID) int64 {
	return intern(s.sites, &s.Sites, sourceStack{from, stack}, func() [3]int64 {
		return [3]int64{s.text(replay.Function(from.run.Experiment, stack)), int64(from.kinds[stack]), s.frame(from, stack)}
	})
}

// leaf returns the text of the innermost function of a stack that is not empty.
func (s *stacks) leaf(from *source, stack experiment.StackID) int64 {
	for len(s.leafOf(from, stack)) == 0 {
		stack = from.run.Parent(stack)
	}
	return s.text(s.leafOf(from, stack)[0].Function)
}

const longestText = 300

func shorten(text string) string { return words.Shorten(text, longestText) }
