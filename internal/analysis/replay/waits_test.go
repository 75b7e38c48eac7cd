package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestWaits(t *testing.T) {
	// Each wait is written as: rank, function, late sender/collective/late receiver, the cause's rank.
	for name, c := range map[string]struct{ text, want string }{
		"each instant once, in order of kind": {`
			0 call 0 0 main>MPI_Irecv post peer=1 request=a
			0 call 0 0 main>MPI_Irecv post peer=2 request=b
			0 call 0 0 main>MPI_Isend send peer=2 request=c
			0 call 0 0 main>MPI_Ibarrier collective request=d
			0 call 1 12 main>MPI_Waitall receive peer=1 request=a receive peer=2 request=b done request=c done request=d
			1 call 3 3 main>MPI_Send send peer=0
			1 call 7 7 main>MPI_Barrier collective
			2 call 2 2 main>MPI_Send send peer=0
			2 call 7 7 main>MPI_Barrier collective
			2 call 11 12 main>MPI_Recv receive peer=0`, "0 MPI_Waitall 2s/4s/4s 2"},
		"an epoch whose start blocks": {`
			0 call 1 4 main>MPI_Win_start peek-signal peer=1 tag=0
			0 call 8 9 main>MPI_Win_complete take-signal peer=1 tag=0 signal peer=1 tag=1
			1 call 3 4 main>MPI_Win_post signal peer=0 tag=0
			1 call 5 9 main>MPI_Win_wait take-signal peer=0 tag=1`, "0 MPI_Win_start 0s/0s/2s 1; 1 MPI_Win_wait 3s/0s/0s 0"},
		"an epoch whose end blocks": {`
			0 call 1 2 main>MPI_Win_start peek-signal peer=1 tag=0
			0 call 2 7 main>MPI_Win_complete take-signal peer=1 tag=0 signal peer=1 tag=1
			1 call 6 7 main>MPI_Win_post signal peer=0 tag=0
			1 call 7 8 main>MPI_Win_wait take-signal peer=0 tag=1`, "0 MPI_Win_complete 0s/0s/4s 1"},
		"an epoch that is over before its post": {`
			0 call 1 2 main>MPI_Win_start peek-signal peer=1 tag=0
			0 call 2 3 main>MPI_Win_complete take-signal peer=1 tag=0 signal peer=1 tag=1
			1 call 6 7 main>MPI_Win_post signal peer=0 tag=0
			1 call 7 8 main>MPI_Win_wait take-signal peer=0 tag=1`, ""},
		"a split collective waits in either half": {`
			0 call 1 5 main>MPI_File_write_all_begin collective request=a
			0 call 5 9 main>MPI_File_write_all_end done request=a
			1 call 3 3 main>MPI_File_write_all_begin collective request=a
			1 call 9 9 main>MPI_File_write_all_end done request=a
			2 call 8 9 main>MPI_File_write_all_begin collective request=a
			2 call 9 9 main>MPI_File_write_all_end done request=a`, "0 MPI_File_write_all_begin 0s/2s/0s 1; 0 MPI_File_write_all_end 0s/3s/0s 2"},
		"a fence that holds nobody": {`
			0 call 1 2 main>MPI_Win_fence collective
			1 call 2.0005 3 main>MPI_Win_fence collective`, ""},
		"a buffered send": {`
			0 call 1 2 main>MPI_Send send peer=1
			1 call 5 6 main>MPI_Recv receive peer=0`, ""},
		"a probe": {`
			0 call 1 5 main>MPI_Probe probe peer=1
			0 call 5 6 main>MPI_Recv receive peer=1
			1 call 4 5 main>MPI_Send send peer=0`, "0 MPI_Probe 3s/0s/0s 1"},
		"polls": {`
			0 call 0 0 main>MPI_Irecv post peer=1 request=a
			0 polls 1 9 main>MPI_Test count=9 busy=4s
			0 call 9 10 main>MPI_Test receive peer=1 request=a
			1 call 7 8 main>MPI_Send send peer=0`, "0 MPI_Test 3s/0s/0s 1"},
		"polls that end in a wait": {`
			0 call 0 0 main>MPI_Irecv post peer=1 request=a
			0 polls 1 5 main>MPI_Test count=9 busy=1s
			0 call 5 10 main>MPI_Wait receive peer=1 request=a
			1 call 7 8 main>MPI_Send send peer=0`, "0 MPI_Test 1s/0s/0s 1; 0 MPI_Wait 2s/0s/0s 1"},
		"broadcast": {`
			0 call 1 9 main>MPI_Bcast collective pattern=root-to-all root=1
			1 call 3 9 main>MPI_Bcast collective pattern=root-to-all root=1
			2 call 8 9 main>MPI_Bcast collective pattern=root-to-all root=1`, "0 MPI_Bcast 0s/2s/0s 1"},
		"reduction": {`
			0 call 1 9 main>MPI_Reduce collective pattern=all-to-root root=1
			1 call 3 9 main>MPI_Reduce collective pattern=all-to-root root=1
			2 call 8 9 main>MPI_Reduce collective pattern=all-to-root root=1`, "1 MPI_Reduce 0s/5s/0s 2"},
		"scan in the communicator's order": {`
			comm back members=2,1,0
			0 call 8 9 main>MPI_Scan collective comm=back pattern=prefix
			1 call 1 9 main>MPI_Scan collective comm=back pattern=prefix
			2 call 3 9 main>MPI_Scan collective comm=back pattern=prefix`, "1 MPI_Scan 0s/2s/0s 2"},
		"intercommunicator": {`
			comm x members=0,1 remote=2
			0 call 1 9 main>MPI_Allreduce collective comm=x
			1 call 8 9 main>MPI_Allreduce collective comm=x
			2 call 3 9 main>MPI_Allreduce collective comm=x`, "0 MPI_Allreduce 0s/2s/0s 2; 2 MPI_Allreduce 0s/5s/0s 1"},
		"only the first probe": {`
			0 call 1 5 main>MPI_Probe probe peer=1
			0 polls 5 6 main>MPI_Iprobe
			0 call 6 7 main>MPI_Mprobe match peer=1 request=m
			0 call 7 8 main>MPI_Mrecv receive peer=1 request=m
			1 call 4 5 main>MPI_Send send peer=0`, "0 MPI_Probe 3s/0s/0s 1"},
		"only neighbours": {`
			neighbours world rank=0 sources=1
			0 call 1 9 main>MPI_Neighbor_alltoall collective pattern=neighbours
			1 call 3 9 main>MPI_Neighbor_alltoall collective pattern=neighbours
			2 call 8 9 main>MPI_Neighbor_alltoall collective pattern=neighbours`, "0 MPI_Neighbor_alltoall 0s/2s/0s 1"},
		"not for a rank that arrives after the call": {`
			0 call 1 4 main>MPI_Alltoallv collective
			1 call 3 4 main>MPI_Alltoallv collective
			2 call 8 9 main>MPI_Alltoallv collective`, "0 MPI_Alltoallv 0s/2s/0s 1"},
		"clocks may differ a little": {`
			0 call 1 1.9999 main>MPI_Barrier collective
			1 call 2 3 main>MPI_Barrier collective`, "0 MPI_Barrier 0s/999.9ms/0s 1"},
		"sends through the program's buffer": {`
			0 call 1 5 main>MPI_Bsend send peer=1
			0 call 5 5 main>MPI_Start send peer=1 request=a buffered request=a
			0 call 5 8 main>MPI_Wait done request=a
			1 call 4 6 main>MPI_Recv receive peer=0
			1 call 7 8 main>MPI_Recv receive peer=0`, ""},
		"a late partition": {`
			0 call 1 1 main>MPI_Start post peer=1 request=a partitioned request=a count=1
			0 call 1 8 main>MPI_Wait receive peer=1 request=a
			1 call 0 0 main>MPI_Start send peer=0 request=a partitioned request=a count=1
			1 call 2 2 main>MPI_Pready ready request=a
			1 call 7 7 main>MPI_Pready ready request=a
			1 call 7 8 main>MPI_Wait done request=a`, "0 MPI_Wait 6s/0s/0s 1"},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryWay(t, experimenttest.Open(t, c.text), func(t *testing.T, r *replay.Replay) {
				var lines []string
				play(t, r, replay.Listener{Paired: func(e *replay.Event) {
					if w := e.Wait; w != nil {
						lines = append(lines, fmt.Sprintf("%d %s %v/%v/%v %d", r.Threads[e.Thread].Rank.Number, replay.Function(r.Experiment, e.Stack),
							w.LateSender, w.Collective, w.LateReceiver, r.Threads[w.Cause.Thread].Rank.Number))
					}
				}})
				if slices.Sort(lines); strings.Join(lines, "; ") != c.want {
					t.Errorf("got %q, want %q", lines, c.want)
				}
			})
		})
	}
}
