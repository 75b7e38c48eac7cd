package perfetto

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// opForm says what an operation is called among a call's arguments, and which of its fields mean something.
type opForm struct {
	name string
	// peer is the key of the peer, or empty.
	peer       string
	tag, bytes bool
}

// opForms has no name for the operations that are not shown.
var opForms = [...]opForm{
	experiment.OpSend:         {"send", "peer", true, true},
	experiment.OpPost:         {"post", "peer", true, false},
	experiment.OpMatch:        {"match", "peer", true, false},
	experiment.OpProbe:        {"probe", "peer", true, false},
	experiment.OpReceive:      {"receive", "peer", true, true},
	experiment.OpCollective:   {"collective", "root", false, true},
	experiment.OpInnerSend:    {"inner_send", "peer", false, true},
	experiment.OpInnerReceive: {"inner_receive", "peer", false, true},
	experiment.OpPut:          {"put", "target", false, true},
	experiment.OpGet:          {"get", "target", false, true},
	experiment.OpWrite:        {"write", "", false, true},
	experiment.OpRead:         {"read", "", false, true},
	experiment.OpUse:          {"use", "", false, false},
}

// describeOps gives a call an argument for each kind of operation: a list of those that are selected.
func (r *runWriter) describeOps(event message, call *replay.Event) message {
	var room [128]byte
	var present uint32
	for i := range call.Ops {
		present |= 1 << call.Ops[i].Kind
	}
	for kind, form := range &opForms {
		if present&(1<<kind) == 0 || form.name == "" {
			continue
		}
		list := r.list[:0]
		for i := range call.Ops {
			if op := &call.Ops[i]; int(op.Kind) == kind && op.Kept {
				list = list.nested(annotationArray, r.describe(room[:0], annotationDict, &op.Op))
			}
		}
		if len(list) > 0 {
			r.list = list.varint(annotationName, r.intern(internedAnnotationNames, form.name))
			event = event.nested(eventAnnotations, r.list)
		}
	}
	return event
}

// describe appends an operation's fields. A wildcard is left out.
func (r *runWriter) describe(to message, field protowire.Number, op *experiment.Op) message {
	form := &opForms[op.Kind]
	if form.peer != "" && op.Peer != experiment.NoRank {
		to = r.argument(to, field, form.peer, int64(op.Peer))
	}
	if form.tag && op.Tag != experiment.AnyTag {
		to = r.argument(to, field, "tag", int64(op.Tag))
	}
	if form.bytes {
		to = r.argument(to, field, "bytes", op.Bytes)
	}
	switch comm := r.run.Comm(op.Comm); {
	case comm.Kind == experiment.File:
		to = to.nested(field, message{}.varint(annotationName, r.intern(internedAnnotationNames, "file")).text(annotationText, comm.Name))
	case op.Comm != 0 && !comm.World:
		to = r.argument(to, field, "comm", int64(op.Comm))
	}
	return to
}
