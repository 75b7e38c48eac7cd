package report

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/status"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

var stateNames = [...]string{
	status.Finished: "finished", status.InCall: "in a call", status.Polling: "polling", status.Outside: "outside MPI",
	status.Paused: "recording paused", status.Stopped: "recording stopped", status.Missing: "missing", status.Unmeasured: "not measured",
}

// Status says where each thread of each rank is, or was when it died. For people, threads in the
// same state are grouped; for programs, each has a row.
func Status(ctx context.Context, r *run.Run, grouped bool) (*table.Table, error) {
	e, states, err := status.Of(ctx, r)
	if err != nil {
		return nil, err
	}
	if grouped {
		return groupedStatus(e, states), nil
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "job", Kind: table.Number}, {Key: "rank", Kind: table.Number}, {Key: "thread", Kind: table.Number},
		{Key: "state"}, {Key: "call"}, {Key: "peer"}, {Key: "tag"}, {Key: "seconds", Kind: table.Duration},
		{Key: "stack"}, {Key: "requests"}, {Key: "sampled"}, {Key: "process"}, {Key: "host"}, {Key: "pid", Kind: table.Number},
	}}
	for _, s := range states {
		var thread, length, pid any
		var fate, host string
		if s.Process != nil {
			thread, fate, host, pid = int64(s.Number), s.Fate.String(), s.Process.Host, int64(s.Process.PID)
		}
		if s.State.Timed() {
			length = int64(s.Length)
		}
		var requests []string
		for _, op := range s.Open {
			requests = append(requests, requestText(e, op, peerText(op.Peer)))
		}
		peer, tag := envelopeText(s)
		t.Add(int64(s.Job), int64(s.Rank), thread, stateNames[s.State], replay.Function(e, s.Stack), peer, tag, length,
			stackText(e, s.Stack), strings.Join(requests, "; "), stackText(e, s.Sampled), fate, host, pid)
	}
	return t, nil
}

// envelopeText returns the peer and tag of the current call, each empty if the call has none.
func envelopeText(s status.Thread) (peer, tag string) {
	if s.HasPeer {
		peer = peerText(s.Call.Peer)
	}
	if s.HasTag {
		tag = tagText(s.Call.Tag)
	}
	return peer, tag
}

func peerText(peer experiment.Rank) string {
	if peer == experiment.NoRank {
		return "any"
	}
	return strconv.Itoa(int(peer))
}

func tagText(tag int32) string {
	if tag == experiment.AnyTag {
		return "any"
	}
	return strconv.Itoa(int(tag))
}

func requestText(e *experiment.Experiment, op experiment.Op, peer string) string {
	switch op.Kind {
	case experiment.OpCollective:
		return "collective" + commText(e, op.Comm)
	case experiment.OpSend:
		return fmt.Sprintf("send to %s, tag %s%s", peer, tagText(op.Tag), commText(e, op.Comm))
	default:
		return fmt.Sprintf("receive from %s, tag %s%s", peer, tagText(op.Tag), commText(e, op.Comm))
	}
}

// commText names a communicator other than the world, by its number in -events.
func commText(e *experiment.Experiment, id experiment.CommID) string {
	if id == 0 || e.Comm(id).World {
		return ""
	}
	return fmt.Sprintf(" on communicator %d", id)
}

// stackText gives the program's frames from the innermost out to main.
func stackText(e *experiment.Experiment, stack experiment.StackID) string {
	var names []string
	for _, frame := range e.Frames(stack) {
		if !frame.MPI {
			names = append(names, words.Place(frame.Function, frame.File, frame.Line))
		}
		if frame.Function == "main" {
			break
		}
	}
	return strings.Join(names, " < ")
}
