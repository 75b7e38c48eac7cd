package attribution

import (
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/metrics"
)

const (
	eventsBetweenChecks = 1 << 16
	recentReceives      = 1024
)

// tally is the totals of one stream.
type tally struct {
	stream *experiment.Stream
	rows   []index.Row
	// damaged is set if some of the stream could not be read.
	damaged bool
	// withdrawn are the requests that this stream saw cancelled or failed, and that may be sends.
	withdrawn []experiment.RequestID
	// void, in order, are those of the whole rank. They are known on a recount only.
	void []experiment.RequestID
}

// counter applies the counting rules to one stream after another.
type counter struct {
	keep   func(*experiment.Stream, *experiment.Event) bool
	keepOp func(*experiment.Stream, *experiment.Event, *experiment.Op) bool
	// rowOf holds, for each stack, one more than its index in the tally's rows.
	rowOf []int32
	// receives spares a recount in the usual case, where what is cancelled is a recent receive.
	receives [recentReceives]experiment.RequestID
	// discarded takes the values of what is not kept.
	discarded metrics.Vector
}

func (c *counter) count(ctx context.Context, t *tally) error {
	t.rows, t.withdrawn = nil, nil
	clear(c.receives[:])
	cursor := t.stream.Events()
	for n := 0; cursor.Next(); n++ {
		if n%eventsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		event := cursor.Event()
		values := &c.discarded
		if event.Kind != experiment.Unrecorded && (c.keep == nil || c.keep(t.stream, event)) {
			values = c.row(t, event.Stack)
		}
		if event.Kind == experiment.Sample {
			values.Add(metrics.TotalCPU, int64(event.Busy))
		} else {
			c.charge(t, event, values)
		}
	}
	for _, row := range t.rows {
		c.rowOf[row.Stack] = 0
	}
	t.damaged = cursor.Err() != nil
	return nil
}

func (c *counter) row(t *tally, stack experiment.StackID) *metrics.Vector {
	if c.rowOf[stack] == 0 {
		t.rows = append(t.rows, index.Row{Stack: stack})
		c.rowOf[stack] = int32(len(t.rows))
	}
	return &t.rows[c.rowOf[stack]-1].Values
}

func (c *counter) charge(t *tally, call *experiment.Event, ofCall *metrics.Vector) {
	ofCall.Add(metrics.MPICalls, call.Count)
	ofCall.Add(metrics.MPITime, int64(call.Busy))
	moved := false
	for i := range call.Ops {
		op, values := &call.Ops[i], ofCall
		if c.keepOp != nil && !c.keepOp(t.stream, call, op) {
			values = &c.discarded
		}
		switch op.Kind {
		case experiment.OpSend:
			if len(t.void) == 0 || !t.isVoid(op.Request) {
				values.Add(metrics.MPISend, 1)
				values.Add(metrics.MPIBytesSent, op.Bytes)
				moved = true
			}
		case experiment.OpReceive:
			values.Add(metrics.MPIReceive, 1)
			values.Add(metrics.MPIBytesReceived, op.Bytes)
			moved = true
		case experiment.OpPut:
			values.Add(metrics.MPIBytesPut, op.Bytes)
		case experiment.OpGet:
			values.Add(metrics.MPIBytesGet, op.Bytes)
		case experiment.OpWrite:
			values.Add(metrics.MPIBytesWritten, op.Bytes)
		case experiment.OpRead:
			values.Add(metrics.MPIBytesRead, op.Bytes)
		case experiment.OpPost, experiment.OpMatch:
			c.receives[op.Request%recentReceives] = op.Request
		case experiment.OpCancelled, experiment.OpFailed:
			if op.Request != 0 && c.receives[op.Request%recentReceives] != op.Request {
				t.withdrawn = append(t.withdrawn, op.Request)
			}
		default:
		}
	}
	if !moved {
		ofCall.Add(metrics.MPIOther, call.Count)
	}
}

func (t *tally) isVoid(request experiment.RequestID) bool {
	_, found := slices.BinarySearch(t.void, request)
	return found
}
