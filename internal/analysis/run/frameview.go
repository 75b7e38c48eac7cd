package run

import (
	"cmp"
	"path/filepath"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/binary/symbolize"
)

// ObjectMode says how an object's functions are shown. The empty mode shows them all.
type ObjectMode string

// The modes of an object.
const (
	ShowObject ObjectMode = "show"
	HideObject ObjectMode = "hide"
	ObjectAPI  ObjectMode = "api"
)

// FrameView says how stacks are shown. It moves values between frames, and loses none.
type FrameView struct {
	// Objects holds modes by path.
	Objects                map[string]ObjectMode
	Short, Mangled, Soname bool
}

// Function spells the function of a recorded frame, for every report and export.
func (v FrameView) Function(frame experiment.Frame) string { return v.show(frame).Function }

func (v FrameView) show(frame experiment.Frame) experiment.Frame {
	object := "<" + filepath.Base(frame.Object) + ">"
	if v.Objects[frame.Object] == HideObject {
		return experiment.Frame{Function: object, Object: frame.Object}
	}
	name := frame.PlainName()
	if v.Mangled {
		name = cmp.Or(frame.Linkage, name)
	} else if v.Short {
		name = symbolize.ShortName(name)
	}
	if v.Soname && frame.Object != "" {
		frame.Qualifier += " [" + object + "]"
	}
	frame.Function = name + frame.Qualifier
	return frame
}

// LeafViewer returns a function that gives the frames that a stack adds to its parent, innermost first, as
// the run's FrameView shows them. Stacks with one leaf share these frames, and the caller must not change them.
func (r *Run) LeafViewer() func(experiment.StackID) []experiment.Frame {
	v := r.View
	if len(v.Objects) == 0 && !v.Short && !v.Mangled && !v.Soname {
		return r.Leaf
	}
	object := func(stack experiment.StackID) string {
		if stack == 0 {
			return ""
		}
		return r.Leaf(stack)[0].Object
	}
	shown, underAPI := map[*experiment.Frame][]experiment.Frame{}, make([]bool, r.StackCount())
	for stack := experiment.StackID(1); len(v.Objects) > 0 && int(stack) < len(underAPI); stack++ {
		underAPI[stack] = underAPI[r.Parent(stack)] || v.Objects[object(r.Parent(stack))] == ObjectAPI
	}
	return func(stack experiment.StackID) []experiment.Frame {
		leaf, mode := r.Leaf(stack), v.Objects[object(stack)]
		if stack == 0 || underAPI[stack] || mode == HideObject && object(r.Parent(stack)) == object(stack) {
			return nil
		}
		key := &leaf[0]
		if shown[key] == nil {
			if mode == HideObject || mode == ObjectAPI {
				leaf = leaf[len(leaf)-1:]
			}
			for _, frame := range leaf {
				shown[key] = append(shown[key], v.show(frame))
			}
		}
		return shown[key]
	}
}

// FrameViewer returns a function that gives a stack's frames, leaf first, as the run's FrameView shows them.
func (r *Run) FrameViewer() func(experiment.StackID) []experiment.Frame {
	leafOf := r.LeafViewer()
	return func(stack experiment.StackID) (frames []experiment.Frame) {
		for ; stack != 0; stack = r.Parent(stack) {
			frames = append(frames, leafOf(stack)...)
		}
		return frames
	}
}

// StackViewer is FrameViewer, with the one frame that reports give to the empty stack.
func (r *Run) StackViewer() func(experiment.StackID) []experiment.Frame {
	framesOf := r.FrameViewer()
	return func(stack experiment.StackID) []experiment.Frame {
		if frames := framesOf(stack); len(frames) > 0 {
			return frames
		}
		return []experiment.Frame{{Function: experiment.UnknownFunction}}
	}
}
