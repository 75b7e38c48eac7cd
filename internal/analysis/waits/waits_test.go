package waits_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func open(t *testing.T, text string) *run.Run {
	t.Helper()
	return run.New(experimenttest.Open(t, text))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// byLeaf gives a metric by "RANK FUNCTION".
func byLeaf(t *testing.T, r *run.Run, m metrics.Metric) map[string]time.Duration {
	t.Helper()
	lengths := map[string]time.Duration{}
	for key, values := range must(totals.Of(t.Context(), r, metrics.SetOf(m))).All() {
		lengths[fmt.Sprintf("%d %s", key.Rank, r.Leaf(key.Stack)[0].Function)] += time.Duration(values.Get(m))
	}
	return lengths
}

// delayMillis names each blame "RANK CULPRIT: VICTIM", by their innermost functions.
func delayMillis(t *testing.T, text string) map[string]float64 {
	t.Helper()
	r, millis := open(t, text), map[string]float64{}
	for blame, length := range must(waits.Blames.Of(t.Context(), r)) {
		name := fmt.Sprintf("%d %s: %s", r.Threads[blame.Culprit.Thread].Rank.Number, r.Leaf(blame.Culprit.Stack)[0].Function, r.Leaf(blame.Victim)[0].Function)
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
		"a sleep has its own stack": {`
			0 call 0ms 120ms main>MPI_Recv receive peer=1
			1 sample 100ms main>save>write cpu=0 sleep time=100ms
			1 sample 120ms main>residual cpu=10ms waitcpu time=10ms
			1 call 120ms 120ms main>MPI_Send send peer=0`,
			map[string]float64{"1 write: MPI_Recv": 100, "1 residual: MPI_Recv": 20}},
		"a leader waits for the worker of its own region": {`
			0 call 0ms 30ms main>MPI_Recv receive peer=1
			1.2 sample 7ms main>forces>region>heavy ompwork leader=1 idlers=1
			1.2 sample 8ms main>forces>region>shared ompwork leader=1
			1.2 sample 9ms main>other>region>light ompwork leader=1 idlers=1
			1 sample 10ms main>forces>region ompwait leader=1
			1 sample 20ms main>forces>region>barrier ompwait leader=1
			1 sample 30ms main>unseen>region ompwait leader=1
			1 call 30ms 30ms main>MPI_Send send peer=0`,
			map[string]float64{"1 heavy: MPI_Recv": 20, "1 region: MPI_Recv": 10}},
		"a long wait for a worker is divided as the worker's time is, even by its later samples": {`
			0 call 0ms 100ms main>MPI_Recv receive peer=1
			1.2 sample 60ms main>region>heavy cpu=60ms ompwork leader=1 idlers=1
			1 sample 70ms main>region cpu=0 sleep time=70ms ompwait leader=1
			1 sample 70ms main>region cpu=0 sleep time=30ms ompwait leader=1
			1.2 sample 100ms main>region>write cpu=0 sleep time=40ms ompwork leader=1 idlers=1
			1 call 100ms 100ms main>MPI_Send send peer=0`,
			map[string]float64{"1 heavy: MPI_Recv": 60, "1 write: MPI_Recv": 40}},
		"a join waits for its thread, if that is known": {`
			0 call 0ms 30ms main>MPI_Recv receive peer=1
			1.2 sample 9ms compress
			1.3 sample 9ms bystander
			1 sample 20ms main>join cpu=0 sleep time=20ms awaited=2
			1 sample 30ms main>lock cpu=0 sleep time=10ms
			1 call 30ms 30ms main>MPI_Send send peer=0`,
			map[string]float64{"1 compress: MPI_Recv": 20, "1 lock: MPI_Recv": 10}},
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
			if diff := cmp.Diff(c.want, delayMillis(t, c.text)); diff != "" {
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
	if diff := cmp.Diff(want, delayMillis(t, text.String())); diff != "" {
		t.Error(diff)
	}
}

// Rank 1 computes for 2 ms before each of ten sends, and only two of those steps hold a sample.
func TestStepsShorterThanTheIntervalAreBlamedOnTheirCode(t *testing.T) {
	var text strings.Builder
	text.WriteString("1 call 0ms 0ms main>MPI_Send send peer=0\n0 call 0ms 0ms main>MPI_Recv receive peer=1\n")
	for at := 2; at <= 20; at += 2 {
		fmt.Fprintf(&text, "1 call %dms %[1]dms main>MPI_Send send peer=0\n", at)
		fmt.Fprintf(&text, "0 call %dms %dms main>MPI_Recv receive peer=1\n", at-2, at)
	}
	text.WriteString("1 sample 9ms main>force cpu=10ms\n1 sample 19ms main>force cpu=10ms\n")
	if diff := cmp.Diff(map[string]float64{"1 force: MPI_Recv": 20}, delayMillis(t, text.String())); diff != "" {
		t.Error(diff)
	}
}

// Rank 1 reaches its send 600 ms after the barrier, and rank 0 waits all that time.
func TestASampleGetsOnlyTheTimeThatItExplains(t *testing.T) {
	const calls = `
		0 call 0ms 0ms main>MPI_Barrier collective
		0 call 0ms 600ms main>MPI_Recv receive peer=1
		1 call 0ms 0ms main>MPI_Barrier collective
		1 call 600ms 600ms main>load>MPI_Send send peer=0
	`
	every := func(step, until int) (text string) {
		for at := step; at <= until; at += step {
			text += fmt.Sprintf("1 sample %dms main>parse cpu=10ms\n", at)
		}
		return text
	}
	for name, c := range map[string]struct {
		samples     string
		parse, load time.Duration
	}{
		"one sample in a sleep":         {"1 sample 300ms main>parse cpu=10ms", 10, 590},
		"work and then sleep":           {every(10, 100), 100, 500},
		"work on a shared core":         {every(30, 600), 600, 0},
		"a shared core, and then sleep": {every(20, 200), 200, 400},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[string]time.Duration{"1 parse": c.parse * time.Millisecond, "1 load": c.load * time.Millisecond}
			for _, m := range []metrics.Metric{metrics.CritPath, metrics.MPIDelay} {
				got := byLeaf(t, open(t, calls+c.samples), m)
				if got["1 load"] += 0; !maps.Equal(got, want) {
					t.Errorf("%v is %v, want %v", m, got, want)
				}
			}
		})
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
			map[string]float64{"0 MPI_Barrier": 1, "0 solve": 3, "0 setup": 3, "0 main": 1, "0 MPI_Init_thread": 1}},
		"two jobs": {`
			job ranks=1
			0 call 0 1 main>MPI_Init
			job ranks=1
			0 call 5 7 main>MPI_Init`,
			map[string]float64{"0 MPI_Init": 3}},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[string]float64{}
			for name, length := range byLeaf(t, open(t, c.text), metrics.CritPath) {
				got[name] = length.Seconds()
			}
			if !maps.Equal(got, c.seconds) {
				t.Errorf("got %v, want %v", got, c.seconds)
			}
		})
	}
}

func TestCriticalLegsChangeThreadWhereWaitsEnd(t *testing.T) {
	r := open(t, `
		0 call 0 1 main>MPI_Init
		0 call 1 5 main>MPI_Recv receive peer=1
		0 call 8 9 main>MPI_Send send peer=1
		1 call 0 1 main>MPI_Init
		1 call 4 5 main>MPI_Send send peer=0
		1 call 6 10 main>MPI_Recv receive peer=0`)
	want := []waits.Leg{
		{Thread: 1, Start: 8 * time.Second, End: 10 * time.Second},
		{Thread: 0, Start: 4 * time.Second, End: 8 * time.Second},
		{Thread: 1, End: 4 * time.Second},
	}
	var got []waits.Leg
	if err := must(waits.Recorded.Of(t.Context(), r)).Legs(t.Context(), func(leg waits.Leg) { got = append(got, leg) }); err != nil || !slices.Equal(got, want) {
		t.Errorf("the legs are %v, want %v; error %v", got, want, err)
	}
}

// checkSums checks that delay adds up to the waiting, and the critical path to the length of the run.
func checkSums(t *testing.T, r *run.Run) metrics.Vector {
	t.Helper()
	sum := must(totals.Of(t.Context(), r, metrics.Matched()|metrics.SetOf(metrics.MPITime))).Sum()
	start, end := time.Hour, time.Duration(0)
	for _, thread := range r.Threads {
		start, end = min(start, thread.Life.First), max(end, thread.Life.Last)
	}
	if waited := sum.Get(metrics.MPIWait); waited <= 0 || waited > sum.Get(metrics.MPITime) || sum.Get(metrics.MPIDelay) != waited ||
		sum.Get(metrics.CritPath) != int64(end-start) || r.Plays != 1 {
		t.Errorf("after %d replays of a run of %v, the sums are %v", r.Plays, end-start, sum)
	}
	return sum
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
		checkSums(t, open(t, text.String()))
	}
}

func TestRandomProgramsAddUpHoweverTheyAreRead(t *testing.T) {
	for seed := range uint64(10) {
		text, _ := experimenttest.Random{Seed: seed, Ranks: 2 + int(seed%5), Steps: 1500, Polls: true}.Text()
		plain := open(t, text)
		spooled := run.New(plain.Experiment)
		spooled.BatchSize, spooled.Spool = 2, true
		checkSums(t, plain)
		checkSums(t, spooled)
		for _, m := range metrics.Matched().Members() {
			if diff := cmp.Diff(byLeaf(t, plain, m), byLeaf(t, spooled, m)); diff != "" {
				t.Errorf("seed %d, %v: %s", seed, m, diff)
			}
		}
	}
}
