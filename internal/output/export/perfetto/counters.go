package perfetto

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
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
func (r *runWriter) countBytes(t *thread, call *replay.Event) {
	var sent, received int64
	for i := range call.Ops {
		switch op := &call.Ops[i]; {
		case op.Sends() && op.Kept:
			sent += op.Bytes
		case op.Kind == experiment.OpReceive && op.Kept:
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
		counter.track = r.counterTrack(t.group.track, t.nextOrder(), t.title(name), unitBytes)
	}
	counter.total += by
	r.emit(at, r.begin(typeCounter, counter.track).varint(eventCounterValue, uint64(counter.total)))
}

func (r *runWriter) writeReadings(t *thread, call *replay.Event) {
	for i := range call.Ops {
		op := &call.Ops[i]
		if op.Kind != experiment.OpReading || math.IsNaN(op.Value) || math.IsInf(op.Value, 0) {
			continue
		}
		series := variableSeries{op.Variable, op.Comm}
		if t.group.variables == nil {
			t.group.variables = map[variableSeries]trackID{}
		}
		if t.group.variables[series] == 0 {
			t.group.variables[series] = r.counterTrack(t.group.track, t.nextOrder(), r.seriesTitle(t, series), unitUnspecified)
		}
		r.emit(call.End, r.begin(typeCounter, t.group.variables[series]).fixed(eventDoubleValue, math.Float64bits(op.Value)))
	}
}

func (r *runWriter) seriesTitle(t *thread, series variableSeries) string {
	variable := t.Rank.Process.Variables[series.variable]
	title := fmt.Sprintf("%s %s", t.group.name, cmp.Or(variable.Name, fmt.Sprintf("variable %d", variable.Index)))
	if series.comm != 0 && !r.run.Comm(series.comm).World {
		title += fmt.Sprintf(" on comm %d", series.comm)
	}
	return title
}
