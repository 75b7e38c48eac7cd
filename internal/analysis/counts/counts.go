// Package counts adds up what needs no pairing: calls, messages, bytes and CPU time.
//
// A send is charged to the call that starts it, unless it is later cancelled or fails. A receive is
// charged to the call that completes it. Collectives are calls and not messages.
package counts

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// The columns of a row of Traced.
const (
	time = iota
	calls
	others
	sends
	bytesSent
	receives
	bytesReceived
	bytesPut // and the other transfers, in the order of their kinds
	payload  = bytesPut + 4
	columns  = payload + 1
)

// Traced are the metrics of Calls.
var Traced = [columns]metrics.Metric{
	metrics.MPITime, metrics.MPICalls, metrics.MPIOther, metrics.MPISend, metrics.MPIBytesSent, metrics.MPIReceive, metrics.MPIBytesReceived,
	metrics.MPIBytesPut, metrics.MPIBytesGet, metrics.MPIBytesWritten, metrics.MPIBytesRead, metrics.MPIPayload,
}

// Calls adds up the kept calls.
var Calls = &run.Analysis[*run.Sums]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*run.Sums]) {
	sums := r.NewSums(Traced[:]...)
	var unstored func(*replay.Rank) bool
	if !r.NeedsSends() {
		unstored = index.Fill(r, sums)
	}
	return replay.Listener{Calls: true, Ranks: unstored, Sum: func(e *replay.Event, times int64) {
		if e.Kept && e.Kind != experiment.Sample {
			charge(e, times, (*[columns]int64)(sums.Row(e.Thread, e.Site)))
		}
	}}, run.Result(sums)
}}

func charge(call *replay.Event, times int64, row *[columns]int64) {
	row[calls] += call.Count
	row[time] += int64(call.Busy)
	moved := false
	for i := range call.Ops {
		op := &call.Ops[i]
		moved = moved || op.Sends() || op.Kind == experiment.OpReceive
		switch {
		case !op.Kept:
		case op.Sends():
			row[sends] += times
			row[bytesSent] += times * op.Bytes
		case op.Kind == experiment.OpReceive:
			row[receives] += times
			row[bytesReceived] += times * op.Bytes
		case op.Kind == experiment.OpCollective:
			row[payload] += times * op.Payload()
		case op.Kind >= experiment.OpPut && op.Kind <= experiment.OpRead:
			row[bytesPut+op.Kind-experiment.OpPut] += times * op.Bytes
		}
	}
	if !moved {
		row[others] += call.Count
	}
}

// Sampled are the metrics of Samples.
var Sampled = [...]metrics.Metric{metrics.TotalCPU, metrics.Sleep, metrics.WaitCPU, metrics.Total}

// Samples adds up the kept clock samples.
var Samples = &run.Analysis[*run.Sums]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*run.Sums]) {
	sums := r.NewSums(Sampled[:]...)
	return replay.Listener{Samples: true, Ranks: index.Fill(r, sums), Event: func(e *replay.Event) {
		if e.Kept && e.Kind == experiment.Sample {
			s, row := e.Sample(), sums.Row(e.Thread, e.Site)
			row[0] += int64(s.CPU)
			row[1] += int64(s.Sleep)
			row[2] += int64(s.WaitCPU)
			row[3] += int64(s.Elapsed())
		}
	}}, run.Result(sums)
}}
