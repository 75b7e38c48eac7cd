package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/messages"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Messages returns the matched messages from or to a selected rank whose sends pass the scope, in order of send time.
// The runs are replayed as the table is printed.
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
	t.Stream = func(emit func([]any) error) error {
		var row []any
		var callers []func(experiment.StackID) any
		for _, r := range subject {
			callers = append(callers, callerCells(r))
		}
		unpaired, err := messages.List(ctx, subject, limit, func(m *messages.Message) error {
			var received any
			if m.Completed {
				received = int64(m.Arrived)
			}
			caller := callers[m.Run]
			row = append(row[:0], int64(m.From), int64(m.To), int64(m.Tag), m.Bytes, int64(m.Sent), received,
				caller(m.SentBy), caller(m.PostedBy), caller(m.ReceivedBy))
			return emit(row)
		})
		for _, r := range unpaired {
			t.Notes = append(t.Notes, fmt.Sprintf("Some operations of %s do not pair; -verify lists them.", r.Path))
		}
		return err
	}
	return t, nil
}

// callerCells returns a function that names the program's function that made a call, or gives nil for no stack.
func callerCells(r *run.Run) func(experiment.StackID) any {
	cells := make([]any, r.StackCount())
	return func(stack experiment.StackID) any {
		if stack != 0 && cells[stack] == nil {
			frames := r.Frames(stack)
			cells[stack] = experiment.UnknownFunction
			if at := slices.IndexFunc(frames, func(f experiment.Frame) bool { return !f.MPI }); at >= 0 {
				cells[stack] = r.View.Function(frames[at])
			}
		}
		return cells[stack]
	}
}
