package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// The forms of a message.
const (
	pairedMessage = iota
	innerMessage
	looseMessage
)

// mostMessages bounds what a browser must hold. Messages that repeat pack too well for the budget to do so.
const mostMessages = 2_000_000

// A messagePacker writes the calls that sent a message and posted its receive, and counts from those to
// the calls that completed each half. Inside a collective, left and arrived count from the starts of the
// sending and the receiving call. A message that lacks one half names that half's rank as its peer.
type messagePacker struct{ *packer }

func newMessagePacker() messagePacker {
	return messagePacker{newPacker("form", "+sent", "done", "+posted", "received", "tag", "bytes", "left", "arrived", "peer")}
}

type message struct {
	form                         int64
	sent, done, posted, received trace.Ref
	tag                          int32
	bytes                        int64
	left, arrived                time.Duration
	peer                         experiment.Rank
}

// addMessage packs a message if any of its calls is drawn, and with it the others.
func (d *detailer) addMessage(p messagePacker, s *source, m message) {
	if !s.chosen(m.sent) && !s.chosen(m.done) && !s.chosen(m.posted) && !s.chosen(m.received) {
		return
	}
	d.messages++
	sent, posted := d.refer(s, m.sent), d.refer(s, m.posted)
	p.add(m.form, sent, d.refer(s, m.done)-sent, posted, d.refer(s, m.received)-posted,
		int64(m.tag), m.bytes, int64(m.left), int64(m.arrived), int64(m.peer))
}

func (d *detailer) addMessages(p messagePacker, s *source) {
	for _, m := range s.trace.Messages {
		d.addMessage(p, s, message{form: pairedMessage, sent: m.Sent, done: m.SendDone, posted: m.Posted, received: m.Received, tag: m.Tag, bytes: m.Bytes})
	}
	for _, loose := range s.trace.Loose {
		m := message{form: looseMessage, sent: trace.None, done: trace.None, posted: trace.None, received: trace.None, tag: loose.Tag, bytes: loose.Bytes, peer: loose.Peer}
		switch loose.Problem {
		case trace.NeverReceived:
			m.sent = loose.Call
		case trace.NeverSent:
			m.posted = loose.Call
		default:
		}
		d.addMessage(p, s, m)
	}
}

// A channel is the messages from one rank to another in one collective, which arrive in order.
type channel struct {
	comm     experiment.CommID
	sequence int64
	from, to experiment.Rank
}

// A half is one end of a message inside a collective, with the call during which it was seen.
type half struct {
	call   trace.Ref
	offset time.Duration
	sent   bool
}

func (d *detailer) addInnerMessages(ctx context.Context, p messagePacker, s *source, t *Timeline) error {
	if inside.Obstacle(s.run.Experiment) != "" {
		return nil
	}
	open := map[channel][]half{}
	err := inside.Walk(ctx, s.run.Processes, nil, func(part *inside.Part) {
		for _, m := range part.Messages {
			here, ok := s.halfOf(part, m)
			if !ok || d.messages >= mostMessages || !s.run.Selected.Has(part.Rank) && !s.run.Selected.Has(m.Peer) {
				continue
			}
			key := channel{part.Op.Comm, part.Sequence, m.Peer, part.Rank}
			if m.Sent {
				key.from, key.to = key.to, key.from
			}
			queue := open[key]
			if len(queue) == 0 || queue[0].sent == m.Sent {
				open[key] = append(queue, here)
				continue
			}
			from, to := queue[0], here
			if m.Sent {
				from, to = to, from
			}
			if open[key] = queue[1:]; len(queue) == 1 {
				delete(open, key)
			}
			d.addMessage(p, s, message{
				form: innerMessage, sent: from.call, done: from.call, posted: to.call, received: to.call,
				bytes: m.Bytes, left: from.offset, arrived: to.offset,
			})
		}
	})
	if d.messages >= mostMessages {
		t.note("The messages inside collectives are too many, and those of the later ranks are missing. Select fewer ranks or a shorter time for all.")
		return err
	}
	for _, queue := range open {
		if slices.ContainsFunc(queue, func(h half) bool { return s.chosen(h.call) }) {
			t.note("Some messages inside collectives were seen at one end only, and are not drawn; erprint -collectives counts them.")
			break
		}
	}
	return err
}

func (s *source) halfOf(part *inside.Part, m inside.Message) (half, bool) {
	stream := part.Start.Stream
	if stream == nil {
		return half{}, false
	}
	l := s.byThread[threadName{stream.Process, stream.Rank, stream.Thread}]
	if l == nil {
		return half{}, false
	}
	moment := m.Time + l.Shift
	call := l.callAt(moment)
	if call < 0 {
		return half{}, false
	}
	// A message seen as its collective ends belongs to that, not to a call that begins at the same moment.
	starting := m.Sent && l.calls[call].Stack == part.Start.Stack
	for i := call - 1; !starting && i >= 0 && l.calls[i].End == moment; i-- {
		if l.calls[i].Stack == part.Finish.Stack {
			call = i
			break
		}
	}
	return half{trace.Ref{Thread: l.index, Call: int32(call)}, moment - l.calls[call].Start, m.Sent}, true
}
