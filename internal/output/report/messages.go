package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// listedMessage is a matched message of one run.
type listedMessage struct {
	*trace.Message
	calls *callerNames
	sent  time.Duration
}

// Messages returns the matched messages from or to a selected rank whose sends pass the scope, in order of send time.
func Messages(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return nil, err
	}
	t := &table.Table{Title: "Messages in order of sending" + subject.selectionCaveat() + subject.timesCaveat(), Columns: []table.Column{
		{Key: "from", Title: "From", Kind: table.Number}, {Key: "to", Title: "To", Kind: table.Number},
		{Key: "tag", Title: "Tag", Kind: table.Number}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
		{Key: "send_time", Title: "Sent", Kind: table.Duration}, {Key: "receive_time", Title: "Received", Kind: table.Duration},
		{Key: "sent_by", Title: "Sent by"}, {Key: "posted_by", Title: "Posted by"}, {Key: "received_by", Title: "Received by"},
	}}
	var listed []listedMessage
	for _, run := range subject {
		matched, err := run.Trace(ctx)
		if err != nil {
			return nil, err
		}
		passes, err := messageTest(ctx, run)
		if err != nil {
			return nil, err
		}
		calls := &callerNames{matched, run.View, map[experiment.StackID]any{}}
		for i := range matched.Messages {
			m := &matched.Messages[i]
			if (run.Selected.Has(calls.rank(m.Sent)) || run.Selected.Has(calls.rank(m.Posted))) && passes(m) {
				listed = append(listed, listedMessage{m, calls, matched.Call(m.Sent).Start})
			}
		}
		if len(matched.Loose) > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("Some operations of %s do not pair; -verify lists them.", run.Path))
		}
	}
	slices.SortStableFunc(listed, func(a, b listedMessage) int {
		return cmp.Or(cmp.Compare(a.sent, b.sent), cmp.Compare(a.Sent.Thread, b.Sent.Thread), cmp.Compare(a.Sent.Call, b.Sent.Call))
	})
	if limit > 0 {
		listed = listed[:min(limit, len(listed))]
	}
	for _, m := range listed {
		var received any
		if m.Received != trace.None {
			received = int64(m.calls.Call(m.Received).End)
		}
		t.Add(int64(m.calls.rank(m.Sent)), int64(m.calls.rank(m.Posted)), int64(m.Tag), m.Bytes, int64(m.sent), received,
			m.calls.cell(m.Sent), m.calls.cell(m.Posted), m.calls.cell(m.Received))
	}
	return t, nil
}

// callerNames finds the program's function that made a call, once for each stack.
type callerNames struct {
	*trace.Trace
	view  run.FrameView
	cells map[experiment.StackID]any
}

func (c *callerNames) rank(ref trace.Ref) experiment.Rank { return c.Threads[ref.Thread].Rank }

// cell is nil for a call that did not happen or was not recorded.
func (c *callerNames) cell(ref trace.Ref) any {
	if ref == trace.None || c.Call(ref).Stack == 0 {
		return nil
	}
	stack := c.Call(ref).Stack
	if c.cells[stack] == nil {
		frames := c.Experiment.Frames(stack)
		c.cells[stack] = experiment.UnknownFunction
		if at := slices.IndexFunc(frames, func(f experiment.Frame) bool { return !f.MPI }); at >= 0 {
			c.cells[stack] = c.view.Name(frames[at], map[string]string{})
		}
	}
	return c.cells[stack]
}
