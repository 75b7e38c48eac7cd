// Package messages lists the point-to-point messages of runs in order of sending, as a stream.
package messages

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Message is a send and its receive. It holds no pointers, so that it can be spilled as it is.
type Message struct {
	// Sent is the start of the call that sent it, and Arrived the end of the one that completed its receive.
	Sent, Arrived time.Duration
	Bytes         int64
	From, To      experiment.Rank
	Tag           int32
	// Run indexes the runs that are listed.
	Run int32
	// A stack is zero for a call that did not happen or was not recorded.
	SentBy, PostedBy, ReceivedBy experiment.StackID
	// Completed is set unless its receive was freed, failed or left open.
	Completed bool

	thread, index int32
	call          int64
}

func (m *Message) compare(n *Message) int {
	if m.Sent != n.Sent {
		return cmp.Compare(m.Sent, n.Sent)
	}
	return cmp.Or(cmp.Compare(m.thread, n.thread), cmp.Compare(m.call, n.call), cmp.Compare(m.Run, n.Run), cmp.Compare(m.index, n.index))
}

// List gives emit the messages from or to a selected rank whose sends are kept, up to a limit unless that
// is zero. It returns the runs in which it met operations that do not pair.
//
// The runs are replayed in turn, so of several, all but the last are read before the first message comes.
func List(ctx context.Context, runs []*run.Run, limit int, emit func(*Message) error) (unpaired []*run.Run, err error) {
	s := &sorter{emit: func(m *Message) error {
		if err := emit(m); err != nil {
			return err
		}
		if limit--; limit == 0 {
			return replay.ErrEnough
		}
		return nil
	}}
	defer s.store.Close()
	for i, r := range runs {
		loose, all := false, r.Scope() == run.Scope{}
		listener := replay.Listener{
			Message: func(m *replay.Message) {
				from, to := r.Threads[m.Sent.Thread].Rank.Number, r.Threads[m.Posted.Thread].Rank.Number
				if (all || m.SendKept) && (r.Selected.Has(from) || r.Selected.Has(to)) {
					s.add(Message{
						Sent: m.Sent.Start, Arrived: m.Arrived, Bytes: m.Bytes, From: from, To: to, Tag: m.Tag, Run: int32(i),
						SentBy: m.Sent.Stack, PostedBy: m.Posted.Stack, ReceivedBy: m.Received.Stack, Completed: m.Received.Exists(),
						thread: m.Sent.Thread, index: m.Index, call: m.Sent.Number,
					})
				}
			},
			Loose: func(*replay.Loose) { loose = true },
			Err:   func() error { return s.err },
		}
		if i == len(runs)-1 {
			listener.Sent = s.release
		}
		if err := r.Play(ctx, listener); err != nil {
			return nil, err
		}
		if loose {
			unpaired = append(unpaired, r)
		}
	}
	if s.release(endOfTime); errors.Is(s.err, replay.ErrEnough) {
		return unpaired, nil
	}
	return unpaired, s.err
}
