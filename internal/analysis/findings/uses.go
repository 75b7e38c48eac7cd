package findings

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
)

// use is what the calls at one place did.
type use struct {
	waited, polled time.Duration
	// tiny counts the tiny messages that they sent. Their cost is their share of the calls that handled them, less waiting.
	tiny, tinyBytes int64
	tinyCost        time.Duration
}

type uses map[waits.Place]*use

func (u uses) at(call *replay.Ref) *use {
	place := waits.Place{Thread: call.Thread, Stack: call.Stack}
	if u[place] == nil {
		u[place] = new(use)
	}
	return u[place]
}

var used = &run.Analysis[uses]{Listen: func(r *run.Run) (replay.Listener, run.Finish[uses]) {
	u := uses{}
	// unplaced is, by thread, the cost of posting receives whose sends had not begun.
	unplaced := make([]time.Duration, len(r.Threads))
	return replay.Listener{
		Paired: func(e *replay.Event) {
			work := e.Busy
			if e.Wait != nil {
				work -= e.Wait.Length()
				u.at(&e.Ref).waited += e.Wait.Length()
			}
			if e.Kind == experiment.Polls {
				u.at(&e.Ref).polled += e.Busy
			}
			u.addCosts(e, work, &unplaced[e.Thread])
		},
		Message: func(m *replay.Message) {
			if m.Bytes <= tinyBytes {
				sent := u.at(&m.Sent)
				sent.tiny, sent.tinyBytes = sent.tiny+1, sent.tinyBytes+m.Bytes
			}
		},
	}, run.Result(u)
}}

// roles counts how often an operation starts or completes a half of a message.
func roles(op *replay.Op) time.Duration {
	switch {
	case !op.InMessage() || op.Kind == experiment.OpProbe:
		return 0
	case op.Request == 0:
		return 2
	}
	return 1
}

func (u uses) addCosts(call *replay.Event, work time.Duration, unplaced *time.Duration) {
	var all time.Duration
	for i := range call.Ops {
		all += roles(&call.Ops[i])
	}
	for i := 0; all > 0 && i < len(call.Ops); i++ {
		op := &call.Ops[i]
		cost := work / all * roles(op)
		send, bytes := op.Send()
		if !send.Sent.Exists() {
			*unplaced += cost
			continue
		}
		if op.Kind == experiment.OpReceive {
			cost, *unplaced = cost+*unplaced, 0
		}
		if bytes <= tinyBytes {
			u.at(&send.Sent).tinyCost += cost
		}
	}
}
