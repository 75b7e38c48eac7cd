package collectives

import (
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// Counts charges each collective's sends to the call that started it, and its receives to the one that completed it.
var Counts = &run.Analysis[*run.Sums]{Scoped: true, Needs: []run.Need{judged}, Listen: func(r *run.Run) (replay.Listener, run.Finish[*run.Sums]) {
	sums := r.NewSums(metrics.MPICollSend, metrics.MPICollBytesSent, metrics.MPICollReceive, metrics.MPICollBytesReceived)
	var unstored func(*replay.Rank) bool
	if r.Manifest.Settings.Simulated != nil {
		unstored = index.Fill(r, sums)
	}
	return eachPart(r, unstored, func(p *part) {
		for _, e := range p.ends {
			call, column := &p.finish, 2
			if e.sent {
				call, column = &p.start, 0
			}
			if call.kept {
				row := sums.Row(call.Thread, call.site)
				row[column], row[column+1] = row[column]+1, row[column+1]+e.bytes
			}
		}
	}), run.Result(sums)
}}

// ByReceiver divides the sends that mpicollsend counts.
var ByReceiver = &run.Analysis[counts.Flows]{Selective: true, Needs: []run.Need{judged}, Listen: func(r *run.Run) (replay.Listener, run.Finish[counts.Flows]) {
	tally := counts.NewFlowTally(r)
	listener := eachPart(r, func(rank *replay.Rank) bool { return r.Selected.Has(rank.Number) }, func(p *part) {
		for _, e := range p.ends {
			if e.sent && p.start.kept {
				tally.Add(p.rank, int32(e.peer), 1, e.bytes)
			}
		}
	})
	flush := listener.EndRank
	listener.EndRank = func(rank *replay.Rank) {
		flush(rank)
		tally.EndRank(rank)
	}
	return listener, run.Result(tally.Flows)
}}
