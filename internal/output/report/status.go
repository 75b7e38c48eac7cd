package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

// Status says where each thread of each rank is, or was when it died. For people, threads in the
// same state are grouped; for programs, each has a row.
func Status(run *run.Run, grouped bool) (*table.Table, error) {
	e, now := run.Experiment, time.Now()
	if !e.Sealed { // The job may have moved on since it was opened.
		var err error
		if e, err = experiment.Open(e.Path); err != nil {
			return nil, err
		}
	}
	states := threadStates(e, now)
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
		if s.process != nil {
			thread, fate, host, pid = int64(s.thread), s.fate.String(), s.process.Host, int64(s.process.PID)
		}
		if s.timed() {
			length = int64(s.length)
		}
		var requests []string
		for _, op := range s.open {
			requests = append(requests, requestText(e, op, peerText(op.Peer)))
		}
		peer, tag := s.envelope(e)
		t.Add(int64(s.job), int64(s.rank), thread, s.state, callName(e, s.stack), peer, tag, length,
			stackText(e, s.stack), strings.Join(requests, "; "), stackText(e, s.sampled), fate, host, pid)
	}
	return t, nil
}

func (s threadState) timed() bool {
	return s.state == stateInCall || s.state == statePolling || s.state == stateOutside
}

// envelope returns the peer and tag of the current call, each empty if the call has none. Logs store
// a wildcard and an absent argument alike, so the function tells which it is.
func (s threadState) envelope(e *experiment.Experiment) (peer, tag string) {
	if s.call == nil {
		return "", ""
	}
	name := strings.ToLower(callName(e, s.stack))
	wildcards := s.call.Comm != 0 && (strings.Contains(name, "recv") || strings.Contains(name, "probe"))
	if wildcards || s.call.Peer != experiment.NoRank {
		peer = peerText(s.call.Peer)
	}
	if wildcards || peer != "" && s.call.Tag != experiment.AnyTag {
		tag = tagText(s.call.Tag)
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
