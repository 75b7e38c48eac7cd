package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// The forms of a message.
const (
	pairedMessage = iota
	innerMessage
	looseMessage
)

// A message has the call that sent it, that posted its receive, and those that completed each half.
type message struct {
	form                         int64
	sent, done, posted, received ref
	// index is that of the send among its call's operations.
	index                           int64
	tag, bytes, left, arrived, peer int64
}

func (m *message) row() [15]int64 {
	return [...]int64{
		m.form, m.sent.thread, m.sent.number, m.done.thread, m.done.number, m.posted.thread, m.posted.number,
		m.received.thread, m.received.number, m.index, m.tag, m.bytes, m.left, m.arrived, m.peer,
	}
}

func messageOf(r []int64) message {
	return message{r[0], ref{r[1], r[2]}, ref{r[3], r[4]}, ref{r[5], r[6]}, ref{r[7], r[8]}, r[9], r[10], r[11], r[12], r[13], r[14]}
}

func refOf(call *replay.Ref) ref { return ref{int64(call.Thread), call.Number} }

// mayDraw reports whether a call, or a later one of its rank, may be drawn.
func (s *source) mayDraw(call *replay.Ref) bool {
	return s.notes != nil && call.Exists() && call.Start < s.window[1] && s.run.Selected.Has(s.lanes[call.Thread].Rank.Number)
}

func (s *source) noteMessage(m *message) {
	row := m.row()
	s.notes.messages.add(row[:]...)
}

func (s *source) hearMessage(m *replay.Message) {
	if s.mayDraw(&m.Sent) || s.mayDraw(&m.Posted) {
		s.noteMessage(&message{
			form: pairedMessage, sent: refOf(&m.Sent), posted: refOf(&m.Posted), received: refOf(&m.Received),
			index: int64(m.Index), tag: int64(m.Tag), bytes: m.Bytes,
		})
	}
}

func (s *source) hearLoose(loose *replay.Loose) {
	m := message{form: looseMessage, tag: int64(loose.Tag), bytes: loose.Bytes, peer: int64(loose.Peer)}
	switch {
	case !s.mayDraw(&loose.Call):
		return
	case loose.Problem == replay.NeverReceived:
		m.sent = refOf(&loose.Call)
	case loose.Problem == replay.NeverSent:
		m.posted = refOf(&loose.Call)
	default:
		return
	}
	s.noteMessage(&m)
}

func (s *source) hearCollective(c *replay.Collective) {
	if s.notes != nil {
		s.notes.inner.Collective(c)
	}
}

func (s *source) hearInner(m *collectives.Message) {
	from, to := &m.From.Call, &m.To.Call
	if s.mayDraw(&m.From.Started) || s.mayDraw(&m.To.Started) {
		s.noteMessage(&message{
			form: innerMessage, sent: refOf(&m.From.Started), done: refOf(from), posted: refOf(&m.To.Started), received: refOf(to),
			bytes: m.Bytes, left: int64(m.From.Time - m.From.Started.Start), arrived: int64(m.To.Time - to.Start),
		})
	}
}

// noteCompletions notes the sends that a call completes. Their messages may be heard before or long after.
func (s *source) noteCompletions(e *replay.Event) {
	for i := range e.Ops {
		op, id := &e.Ops[i], replay.SendID{Sent: e.Ref, Index: int32(i)}
		if op.Kind == experiment.OpDone && op.InMessage() {
			id, _ = op.Send()
		} else if !op.Sends() || op.Request != 0 {
			continue
		}
		s.notes.completions.add(int64(id.Sent.Thread), id.Sent.Number, int64(id.Index), int64(e.Thread), e.Number)
	}
}

// A send is one of a thread's, with the call that completed it.
type send struct {
	number, done      int64
	index, doneThread int32
}

func (s send) compare(other send) int {
	if s.number != other.number {
		return cmp.Compare(s.number, other.number)
	}
	return cmp.Compare(s.index, other.index)
}

// pickSends lists, by thread and in order, the sends of the paired messages that have a drawn call.
func (d *detailer) pickSends(ctx context.Context) error {
	err := d.notes.messages.read(ctx, func(row []int64) {
		if m := messageOf(row); m.form == pairedMessage && d.isAnyDrawn(&m) {
			d.threads[m.sent.thread].sends = append(d.threads[m.sent.thread].sends, send{number: m.sent.number, index: int32(m.index)})
		}
	})
	sorted := make([]int, len(d.threads))
	for i := range d.threads {
		sorted[i] = len(d.threads[i].sends)
		slices.SortFunc(d.threads[i].sends, send.compare)
	}
	err = cmp.Or(err, d.notes.completions.read(ctx, func(row []int64) {
		own, completed := &d.threads[row[0]], send{number: row[1], index: int32(row[2]), doneThread: int32(row[3]), done: row[4]}
		if at, found := slices.BinarySearchFunc(own.sends[:sorted[row[0]]], completed, send.compare); found {
			own.sends[at] = completed
		} else if d.isDrawn(ref{row[3], row[4]}) {
			own.sends = append(own.sends, completed)
		}
	}))
	for i := range d.threads {
		slices.SortFunc(d.threads[i].sends, send.compare)
	}
	return err
}

func (d *detailer) isAnyDrawn(m *message) bool {
	return d.isDrawn(m.sent) || d.isDrawn(m.received) || d.isDrawn(m.posted) || d.isDrawn(m.done)
}

// pickMessages keeps those of which any call is drawn, and makes the other calls partners.
func (d *detailer) pickMessages(ctx context.Context, t *Timeline) error {
	if err := d.pickSends(ctx); err != nil {
		return err
	}
	inner, oneEnded := 0, false
	err := d.notes.messages.read(ctx, func(row []int64) {
		m := messageOf(row)
		if sends := d.threads[m.sent.thread].sends; m.form == pairedMessage {
			if at, found := slices.BinarySearchFunc(sends, send{number: m.sent.number, index: int32(m.index)}, send.compare); found {
				m.done = ref{int64(sends[at].doneThread), sends[at].done}
			}
		}
		if !d.isAnyDrawn(&m) {
			return
		} else if m.form == innerMessage {
			if m.sent.number == 0 || m.received.number == 0 {
				oneEnded = true
				return
			} else if inner++; inner > mostDrawn {
				return
			}
		}
		for _, c := range [...]ref{m.sent, m.done, m.posted, m.received} {
			d.addPartner(c)
		}
		picked := m.row()
		d.messages.add(picked[:]...)
	})
	if oneEnded {
		t.NoInner = "no message in the selection was seen at both ends"
		t.note("Messages inside collectives that were seen at one end only are not drawn; erprint -collectives counts them.")
	}
	if inner > mostDrawn {
		t.note("The messages inside collectives are too many, and the later ones are missing. Select fewer ranks or a shorter time for all.")
	}
	for i := range d.threads {
		d.threads[i].sends = nil
	}
	return err
}

// packMessages writes the calls that sent a message and posted its receive, and counts from those to
// the calls that completed each half. Inside a collective, left and arrived count from the starts of the
// sending and the receiving call. A message that lacks one half names that half's rank as its peer.
func packMessages(all []*detailer) Table {
	p := newPacker("form", "+sent", "done", "+posted", "received", "tag", "bytes", "left", "arrived", "peer")
	for _, d := range all {
		for row := range d.messages.all() {
			m := messageOf(row)
			sent, posted := d.index(m.sent), d.index(m.posted)
			p.add(m.form, sent, d.index(m.done)-sent, posted, d.index(m.received)-posted, m.tag, m.bytes, m.left, m.arrived, m.peer)
		}
	}
	return p.table()
}
