package perfetto

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
)

// byteCounter is a running total, whose track is declared when it first grows.
type byteCounter struct {
	track trackID
	total int64
}

// variableSeries is a performance variable, on one communicator if it is bound to them.
type variableSeries struct {
	variable experiment.VariableID
	comm     experiment.CommID
}

// countBytes follows mpibytessent and mpibytesrecv.
func (r *runWriter) countBytes(t *thread, call *experiment.Event) {
	var sent, received int64
	for i := range call.Ops {
		switch op := &call.Ops[i]; {
		case op.Kind == experiment.OpSend && !t.rank.withdrawn[op.Request] && r.keepsOp(t.calls, call, op):
			sent += op.Bytes
		case op.Kind == experiment.OpReceive && r.keepsOp(t.calls, call, op):
			received += op.Bytes
		}
	}
	r.grow(t, &t.sent, "bytes sent", call.Start, sent)
	r.grow(t, &t.received, "bytes received", call.End, received)
}

func (r *runWriter) grow(t *thread, counter *byteCounter, name string, at time.Duration, by int64) {
	if by == 0 {
		return
	}
	if counter.track == 0 {
		counter.track = r.counterTrack(t.rank.track, t.title(name), unitBytes)
	}
	counter.total += by
	r.emit(t.time(at), r.begin(typeCounter, counter.track).varint(eventCounterValue, uint64(counter.total)))
}

func (r *runWriter) writeReadings(t *thread, call *experiment.Event) {
	for i := range call.Ops {
		op := &call.Ops[i]
		if op.Kind != experiment.OpReading || math.IsNaN(op.Value) || math.IsInf(op.Value, 0) {
			continue
		}
		series := variableSeries{op.Variable, op.Comm}
		if t.rank.variables[series] == 0 {
			t.rank.variables[series] = r.counterTrack(t.rank.track, r.seriesTitle(t.rank, series), unitUnspecified)
		}
		r.emit(t.time(call.End), r.begin(typeCounter, t.rank.variables[series]).fixed(eventDoubleValue, math.Float64bits(op.Value)))
	}
}

func (r *runWriter) seriesTitle(k *rank, series variableSeries) string {
	variable := k.process.Variables[series.variable]
	title := fmt.Sprintf("rank %d %s", k.number, cmp.Or(variable.Name, fmt.Sprintf("variable %d", variable.Index)))
	if series.comm != 0 && !r.run.Comm(series.comm).World {
		title += fmt.Sprintf(" on comm %d", series.comm)
	}
	return title
}
