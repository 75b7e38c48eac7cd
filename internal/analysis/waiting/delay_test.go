package waiting_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

// delayMillis names each blame "RANK CULPRIT: VICTIM", by their innermost functions.
func delayMillis(tr *trace.Trace) map[string]float64 {
	millis := map[string]float64{}
	for blame, length := range waiting.Delay(tr, waiting.Find(tr)) {
		name := fmt.Sprintf("%d %s: %s", tr.Threads[blame.Culprit.Thread].Rank,
			tr.Experiment.Leaf(blame.Culprit.Stack)[0].Function, tr.Experiment.Leaf(blame.Victim.Stack)[0].Function)
		millis[name] += float64(length) / float64(time.Millisecond)
	}
	return millis
}

func TestDelayWorkedOutOnPaper(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want map[string]float64
	}{
		"shared work cancels, whatever its lines": {`
			0 sample 100ms main>shared@a.c:1 cpu=100ms
			0 call 100ms 300ms main>MPI_Recv receive peer=1
			1 sample 100ms main>shared@a.c:2 cpu=100ms
			1 sample 300ms main>solve cpu=200ms
			1 call 300ms 300ms main>MPI_Send send peer=0`,
			map[string]float64{"1 solve: MPI_Recv": 200}},
		"a chain passes it on, at one instant": {`
			0 call 0ms 100ms main>MPI_Wait receive peer=2
			2 call 0ms 100ms main>MPI_Recv receive peer=1
			2 call 100ms 100ms main>MPI_Send send peer=0
			1 call 0ms 100ms main>MPI_Recv receive peer=3
			1 call 100ms 100ms main>MPI_Send send peer=2
			3 sample 100ms main>solve cpu=100ms
			3 call 100ms 100ms main>MPI_Send send peer=1`,
			map[string]float64{"3 solve: MPI_Recv": 200, "3 solve: MPI_Wait": 100}},
		"a link adds its own share, in and outside MPI": {`
			0 call 0ms 150ms main>MPI_Wait receive peer=1
			1 call 0ms 110ms main>MPI_Recv receive peer=2
			1 sample 150ms main>pack cpu=40ms
			1 call 150ms 150ms main>MPI_Send send peer=0
			2 sample 100ms main>solve cpu=100ms
			2 call 100ms 100ms main>MPI_Send send peer=1`,
			map[string]float64{"2 solve: MPI_Recv": 100, "2 solve: MPI_Wait": 100, "1 pack: MPI_Wait": 40, "1 MPI_Recv: MPI_Wait": 10}},
		"a collective ends the look back": {`
			0 sample 50ms main>left cpu=50ms
			0 call 50ms 100ms main>MPI_Barrier collective
			0 call 100ms 130ms main>MPI_Recv receive peer=1
			1 sample 80ms main>right cpu=80ms
			1 call 80ms 100ms main>MPI_Barrier collective
			1 sample 130ms main>pack cpu=30ms
			1 call 130ms 130ms main>MPI_Send send peer=0
			2 sample 100ms main>solve cpu=100ms
			2 call 100ms 100ms main>MPI_Barrier collective`,
			map[string]float64{"2 solve: MPI_Barrier": 70, "1 pack: MPI_Recv": 30}},
		"waiting that both did cancels": {`
			0 call 0ms 100ms main>MPI_Wait receive peer=2
			0 call 100ms 130ms main>MPI_Recv receive peer=1
			1 call 0ms 100ms main>MPI_Wait receive peer=2
			1 sample 130ms main>pack cpu=30ms
			1 call 130ms 130ms main>MPI_Send send peer=0
			2 sample 100ms main>solve cpu=100ms
			2 call 100ms 100ms main>MPI_Send send peer=0
			2 call 100ms 100ms main>MPI_Send send peer=1`,
			map[string]float64{"2 solve: MPI_Wait": 200, "1 pack: MPI_Recv": 30}},
		"a sleeper with a stray sample": {`
			0 call 0ms 1s main>MPI_Recv receive peer=1
			1 sample 5ms main>stray
			1 call 1s 1s main>save>MPI_Send send peer=0`,
			map[string]float64{"1 save: MPI_Recv": 990, "1 stray: MPI_Recv": 10}},
		"a shared core is not sleep": {`
			0 call 0ms 480ms main>MPI_Recv receive peer=1
			1 sample 80ms main>solve
			1 sample 160ms main>solve
			1 sample 240ms main>solve
			1 sample 320ms main>solve
			1 sample 400ms main>solve
			1 sample 480ms main>solve
			1 call 480ms 480ms main>MPI_Send send peer=0`,
			map[string]float64{"1 solve: MPI_Recv": 480}},
		"a loop of polls passes it on": {`
			0 call 0ms 100ms main>MPI_Recv receive peer=1
			1 call 0ms 0ms main>MPI_Irecv post peer=2 request=a
			1 polls 0ms 100ms main>MPI_Test count=1000 busy=60ms
			1 call 100ms 100ms main>MPI_Test receive peer=2 request=a
			1 call 100ms 100ms main>MPI_Send send peer=0
			2 sample 100ms main>solve cpu=100ms
			2 call 100ms 100ms main>MPI_Send send peer=1`,
			map[string]float64{"2 solve: MPI_Recv": 100, "2 solve: MPI_Test": 60}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, delayMillis(traceOfText(t, c.text))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// Rank 0 waits for the whole of 500 rounds, in each of which rank 1 waits 3 ms and works 1 ms.
func TestDelayLooksBackOverManyCalls(t *testing.T) {
	var text strings.Builder
	for at := 0; at < 2000; at += 4 {
		fmt.Fprintf(&text, "1 call %dms %dms main>MPI_Recv receive peer=2\n", at, at+3)
		fmt.Fprintf(&text, "1 call %dms %[1]dms main>pack>MPI_Send send peer=2\n", at+4)
		fmt.Fprintf(&text, "2 call %dms %[1]dms main>solve>MPI_Send send peer=1\n", at+3)
		fmt.Fprintf(&text, "2 call %dms %dms main>MPI_Waitany receive peer=1\n", at+3, at+4)
	}
	text.WriteString("1 call 2s 2s main>MPI_Send send peer=0\n0 call 0s 2s main>MPI_Wait receive peer=1\n")
	want := map[string]float64{"2 solve: MPI_Recv": 1500, "2 solve: MPI_Wait": 1500, "1 pack: MPI_Wait": 500, "1 pack: MPI_Waitany": 500}
	if diff := cmp.Diff(want, delayMillis(traceOfText(t, text.String()))); diff != "" {
		t.Error(diff)
	}
}

// delayFarm has a master hand tasks of random length to its workers in turn.
func delayFarm(t testing.TB, seed uint64, workers, rounds int) (*trace.Trace, []waiting.Wait) {
	t.Helper()
	tr := traceOfText(t, "0 call 0s 0s main>a>MPI_Recv\n0 call 0s 0s main>b>MPI_Recv\n0 call 0s 0s main>c>MPI_Send")
	stacks, random := tr.Threads[0].Calls, rand.New(rand.NewPCG(seed, 0))
	tr.Threads = nil
	for range workers + 1 {
		tr.Threads = append(tr.Threads, &trace.Thread{})
	}
	clocks := make([]time.Duration, workers+1)
	var waits []waiting.Wait
	call := func(thread int32, work int64, until time.Duration) (trace.Ref, time.Duration) {
		start := clocks[thread] + time.Duration(random.Int64N(work))
		clocks[thread] = max(start, until) + time.Duration(random.Int64N(2))
		calls := &tr.Threads[thread].Calls
		*calls = append(*calls, trace.Call{Start: start, End: clocks[thread], Busy: clocks[thread] - start, Stack: stacks[random.IntN(3)].Stack})
		return trace.Ref{Thread: thread, Call: int32(len(*calls) - 1)}, start
	}
	message := func(from, to int32, work int64) {
		send, sent := call(from, work, 0)
		if receive, start := call(to, 2, sent); start < sent {
			waits = append(waits, waiting.Wait{Call: receive, Cause: send, Until: sent, LateSender: sent - start})
		}
	}
	for range rounds {
		for worker := range int32(workers) {
			message(worker+1, 0, 1000*int64(workers))
			message(0, worker+1, 100)
		}
	}
	slices.SortStableFunc(waits, func(a, b waiting.Wait) int { return int(a.Call.Thread - b.Call.Thread) })
	return tr, waits
}

func TestDelayEqualsEachStacksWaiting(t *testing.T) {
	for seed := range 20 {
		tr, waits := delayFarm(t, uint64(seed), 1+seed*7, 10)
		want, got := map[experiment.StackID]time.Duration{}, map[experiment.StackID]time.Duration{}
		for _, w := range waits {
			want[tr.Call(w.Call).Stack] += w.Length()
		}
		for blame, length := range waiting.Delay(tr, waits) {
			got[blame.Victim.Stack] += length
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func BenchmarkDelayOfAFarm(b *testing.B) {
	for _, workers := range []int{100, 1000} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			tr, waits := delayFarm(b, 1, workers, 500)
			for b.Loop() {
				waiting.Delay(tr, waits)
			}
			b.ReportMetric(float64(b.N*len(waits))/b.Elapsed().Seconds(), "waits/s")
		})
	}
}
