package waiting_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

func rankAndLeaf(tr *trace.Trace, thread int32, stack experiment.StackID) string {
	return fmt.Sprintf("%d %s", tr.Threads[thread].Rank, tr.Experiment.Leaf(stack)[0].Function)
}

func TestFind(t *testing.T) {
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
		"clamped to the call": {`
			0 call 1 2 main>MPI_Finalize collective
			1 call 8 9 main>MPI_Finalize collective`, "0 MPI_Finalize 0s/1s/0s 1"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describeWaits(traceOfText(t, c.text)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func describeWaits(tr *trace.Trace) string {
	var lines []string
	for _, w := range waiting.Find(tr) {
		lines = append(lines, fmt.Sprintf("%s %v/%v/%v %d", rankAndLeaf(tr, w.Call.Thread, tr.Call(w.Call).Stack),
			w.LateSender, w.Collective, w.LateReceiver, tr.Threads[w.Cause.Thread].Rank))
	}
	return strings.Join(lines, "; ")
}

func TestFindWaitsOnlyForNeighbours(t *testing.T) {
	tr := traceOfText(t, `
		0 call 1 9 main>MPI_Neighbor_alltoall collective pattern=neighbours
		1 call 3 9 main>MPI_Neighbor_alltoall collective pattern=neighbours
		2 call 8 9 main>MPI_Neighbor_alltoall collective pattern=neighbours`)
	tr.Threads[0].Process.Neighbours = map[experiment.CommID][]experiment.Rank{tr.Collectives[0].Comm: {experiment.NoRank, 1}}
	if got, want := describeWaits(tr), "0 MPI_Neighbor_alltoall 0s/2s/0s 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCriticalPath(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		seconds map[string]float64
	}{
		"samples, and a gap with none": {`
			0 call 0 1 main>MPI_Init
			0 call 2 10 main>MPI_Recv receive peer=1
			0 call 14 15 main>output>MPI_Finalize collective
			1 call 0 1 main>MPI_Init
			1 sample 6 main>solve cpu=4.5s
			1 sample 8 main>pack cpu=1.5s
			1 call 9 10 main>MPI_Send send peer=0
			1 call 10 14.5 main>MPI_Finalize collective`,
			map[string]float64{"0 MPI_Finalize": 1, "0 output": 4, "0 MPI_Recv": 1, "1 solve": 6, "1 pack": 2, "1 MPI_Init": 1}},
		"polls": {`
			0 call 0 0 main>MPI_Irecv post peer=1 request=a
			0 polls 1 9 main>spin>MPI_Test count=9 busy=4s
			0 call 9 10 main>spin>MPI_Test receive peer=1 request=a
			1 call 7 8 main>late>MPI_Send send peer=0`,
			map[string]float64{"0 MPI_Test": 2, "0 spin": 1, "1 late": 7}},
		"a worker thread": {`
			0 call 0 1 main>MPI_Init_thread
			0 sample 3 main>setup cpu=3s
			0.2 sample 7.5 worker>solve cpu=2.5s
			0.2 call 8 9 worker>MPI_Barrier collective`,
			map[string]float64{"0 MPI_Barrier": 1, "0 solve": 3, "0 setup": 4, "0 MPI_Init_thread": 1}},
		"two jobs": {`
			job ranks=1
			0 call 0 1 main>MPI_Init
			job ranks=1
			0 call 5 7 main>MPI_Init`,
			map[string]float64{"0 MPI_Init": 3}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := traceOfText(t, c.text)
			got := map[string]float64{}
			for place, length := range waiting.CriticalPath(tr, waiting.Find(tr)) {
				got[rankAndLeaf(tr, place.Thread, place.Stack)] += length.Seconds()
			}
			if !maps.Equal(got, c.seconds) {
				t.Errorf("got %v, want %v", got, c.seconds)
			}
		})
	}
}

// The ranks' clocks are unrelated, so calls end before their causes begin and wait in circles.
func TestWaitsAndPathHoldWhateverTheClocks(t *testing.T) {
	const ranks = 3
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for rank := range ranks {
			now := 0
			add := func(kind, rest string) {
				start := now + random.IntN(3)
				now = start + 1 + random.IntN(4)
				fmt.Fprintf(&text, "%d %s %dms %dms main>%s\n", rank, kind, start, now, rest)
			}
			add("call", "MPI_Init")
			for range 6 {
				add("call", fmt.Sprintf("MPI_Send send peer=%d", (rank+1)%ranks))
				fmt.Fprintf(&text, "%d sample %dms main>work cpu=7ms\n", rank, now+1)
				add("call", "MPI_Irecv post request=a")
				add("polls", "MPI_Test count=3 busy=333us")
				add("call", fmt.Sprintf("MPI_Test receive peer=%d request=a", (rank+ranks-1)%ranks))
				add("call", "MPI_Barrier collective")
			}
		}
		tr := traceOfText(t, text.String())
		waits := waiting.Find(tr)
		for _, w := range waits {
			if min(w.LateSender, w.LateReceiver, w.Collective) < 0 || w.Length() <= 0 || w.Length() > tr.Call(w.Call).Busy {
				t.Errorf("seed %d: %+v does not fit its call %+v", seed, w, tr.Call(w.Call))
			}
		}
		start, end, path := time.Hour, time.Duration(0), time.Duration(0)
		for _, thread := range tr.Threads {
			start, end = min(start, thread.Calls[0].Start), max(end, thread.Calls[len(thread.Calls)-1].End)
		}
		for _, length := range waiting.CriticalPath(tr, waits) {
			path += length
		}
		if path != end-start {
			t.Errorf("seed %d: the path takes %v, and the run %v", seed, path, end-start)
		}
	}
}
