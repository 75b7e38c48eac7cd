package run

import (
	"cmp"
	"path/filepath"
	"slices"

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

func (v FrameView) rewrite(frames []experiment.Frame, short map[string]string) []experiment.Frame {
	var shown []experiment.Frame
	for _, frame := range slices.Backward(frames) {
		mode := v.Objects[frame.Object]
		if mode != HideObject {
			frame.Function = v.Name(frame, short)
			shown = append(shown, frame)
		} else if len(shown) == 0 || shown[len(shown)-1].Object != frame.Object {
			shown = append(shown, experiment.Frame{Function: "<" + filepath.Base(frame.Object) + ">", Object: frame.Object})
		}
		if mode == ObjectAPI {
			break
		}
	}
	slices.Reverse(shown)
	return shown
}

// Name spells the function of a frame. short remembers short names.
func (v FrameView) Name(frame experiment.Frame, short map[string]string) string {
	name := frame.PlainName()
	if v.Mangled {
		name = cmp.Or(frame.Linkage, name)
	} else if v.Short {
		if short[name] == "" {
			short[name] = symbolize.ShortName(name)
		}
		name = short[name]
	}
	name += frame.Qualifier
	if v.Soname && frame.Object != "" {
		name += " [<" + filepath.Base(frame.Object) + ">]"
	}
	return name
}

// FrameViewer returns a function that gives a stack's frames, leaf first, as the run's FrameView shows them.
func (r *Run) FrameViewer() func(experiment.StackID) []experiment.Frame {
	short := map[string]string{}
	return func(stack experiment.StackID) []experiment.Frame { return r.View.rewrite(r.Frames(stack), short) }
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
