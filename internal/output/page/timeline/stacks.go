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

	texts         map[string]int64
	frames        map[[3]int64]int64
	sites, leaves map[sourceStack]int64
	viewers       map[*source]func(experiment.StackID) []experiment.Frame
}

type sourceStack struct {
	source *source
	stack  experiment.StackID
}

func newStacks() stacks {
	return stacks{
		texts: map[string]int64{}, frames: map[[3]int64]int64{}, sites: map[sourceStack]int64{}, leaves: map[sourceStack]int64{},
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

func (s *stacks) view(from *source, stack experiment.StackID) []experiment.Frame {
	if s.viewers[from] == nil {
		s.viewers[from] = from.run.FrameViewer()
	}
	return s.viewers[from](stack)
}

func (s *stacks) site(from *source, stack experiment.StackID) int64 {
	return intern(s.sites, &s.Sites, sourceStack{from, stack}, func() [3]int64 {
		caller := int64(-1)
		for _, frame := range slices.Backward(s.view(from, stack)) {
			var line string
			if frame.File != "" {
				line = fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
			}
			node := [3]int64{caller, s.text(frame.Function), s.text(line)}
			caller = intern(s.frames, &s.Frames, node, func() [3]int64 { return node })
		}
		return [3]int64{s.text(replay.Function(from.run.Experiment, stack)), int64(from.kinds[stack]), caller}
	})
}

// leaf returns the text of the innermost function of a stack that is not empty.
func (s *stacks) leaf(from *source, stack experiment.StackID) int64 {
	key := sourceStack{from, stack}
	if _, known := s.leaves[key]; !known {
		s.leaves[key] = s.text(s.view(from, stack)[0].Function)
	}
	return s.leaves[key]
}

const longestText = 300

func shorten(text string) string { return words.Shorten(text, longestText) }
