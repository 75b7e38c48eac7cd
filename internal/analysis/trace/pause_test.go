package trace

import (
	"testing"

	"github.com/waitall/waitall/experiment"
)

// pairOps pairs two ranks that make one call for each operation, as the text form has no skipped ones.
func pairOps(t *testing.T, byRank ...[]experiment.Op) *Trace {
	t.Helper()
	trace := loadText(t, "0 call 1 2 MPI_Barrier collective\n1 call 1 2 MPI_Barrier collective")
	world := trace.Collectives[0].Comm
	trace.Collectives = nil
	jobs := make(jobRanks, 1)
	for number, ops := range byRank {
		var from reader
		for call, op := range ops {
			op.Comm = world
			from.add(&op, Ref{int32(number), int32(call)})
		}
		jobs.at(0, experiment.Rank(number)).gather(trace, &from)
	}
	if err := trace.pairMessages(t.Context(), jobs); err != nil {
		t.Fatal(err)
	}
	trace.pairCollectives(jobs)
	return trace
}

const longPause = 1 << 40

func TestMessagesPairAcrossPauses(t *testing.T) {
	send, receive := experiment.Op{Kind: experiment.OpSend, Peer: 1}, experiment.Op{Kind: experiment.OpReceive}
	expect(t, pairOps(t,
		[]experiment.Op{send, {Kind: experiment.OpSkippedSends, Peer: 1, Count: longPause}, send},
		[]experiment.Op{{Kind: experiment.OpSkippedReceives, Count: longPause}, receive, receive},
	), "message 0:2 0:2 1:2 1:2 -", "paused 0:0 peer 1", "paused 1:1 peer 0")
}

func TestCollectivesPairAcrossPauses(t *testing.T) {
	call := experiment.Op{Kind: experiment.OpCollective}
	skipped := experiment.Op{Kind: experiment.OpSkippedCollectives, Count: longPause}
	expect(t, pairOps(t, []experiment.Op{call, skipped, call}, []experiment.Op{skipped, call, call}),
		"collective 0:0", "collective 1:1", "collective 0:2 1:2", "paused 0:0 peer 1", "paused 1:1 peer 0")
}
