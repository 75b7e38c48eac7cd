package experiment_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

type sums struct {
	Times, Count int64
	Busy         time.Duration
}

func addUp(into map[string]sums, e *experiment.Event, times int64) {
	ops := slices.Clone(e.Ops)
	for i := range ops {
		ops[i].Request, ops[i].Time = 0, 0
	}
	key := fmt.Sprint(e.Kind, e.Stack, ops)
	into[key] = sums{into[key].Times + times, into[key].Count + e.Count, into[key].Busy + e.Busy}
}

// checkTally compares a stream's tally, if it has one, with its events read one by one.
func checkTally(t *testing.T, stream *experiment.Stream) (tally []experiment.Repeated, ok bool) {
	t.Helper()
	got, want, cursor := map[string]sums{}, map[string]sums{}, stream.Events()
	for cursor.Next() {
		addUp(want, cursor.Event(), 1)
	}
	tally, ok = stream.Tally(t.Context(), 1<<20)
	for i := range tally {
		addUp(got, &tally[i].Event, tally[i].Times)
	}
	if ok != (cursor.Err() == nil && !stream.Samples) {
		t.Errorf("a tally is given: %t, and the damage is %v", ok, cursor.Err())
	} else if diff := cmp.Diff(want, got); ok && diff != "" {
		t.Errorf("the tally differs from the events (-want +got):\n%s", diff)
	}
	return tally, ok
}

// loop is a rank that mostly repeats its last step. Some steps fill more than a chunk.
func loop(seed uint64, steps int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	var now time.Duration
	event := func(kind, rest string) {
		start := now + time.Duration(random.Int64N(1<<random.IntN(20)))
		now = start + 10 + time.Duration(random.Int64N(1<<random.IntN(20)))
		fmt.Fprintf(&text, "0 %s %v %v %s\n", kind, start, now, rest)
	}
	messages, bytes := 1, 0
	for step := range steps {
		if random.IntN(8) == 0 || messages > 3 {
			messages, bytes = 1+random.IntN(3), 1<<random.IntN(3)<<7
		} else if step%1000 == 999 {
			messages = 500
		}
		var ends string
		for i := range messages {
			event("call", fmt.Sprintf("main>MPI_Irecv post peer=0 request=r%d", i))
			event("call", fmt.Sprintf("main>MPI_Isend send peer=0 bytes=%d request=s%d", bytes, i))
			ends += fmt.Sprintf(" receive peer=0 bytes=%d request=r%d done request=s%[2]d", bytes, i)
		}
		if random.IntN(4) == 0 {
			event("polls", fmt.Sprintf("main>MPI_Testall count=%d busy=5ns", 1+random.IntN(300)))
		}
		event("call", "main>MPI_Waitall"+ends)
		if random.IntN(20) == 0 {
			event("unrecorded", "send peer=0")
		}
	}
	return text.String()
}

func TestATallyAddsUpToTheEvents(t *testing.T) {
	for seed := range uint64(4) {
		const steps = 5000
		stream := experimenttest.Open(t, loop(seed, steps)).Processes[0].Streams[0]
		if tally, ok := checkTally(t, stream); !ok || len(tally) > steps/50 {
			t.Errorf("seed %d: %d steps of few kinds are tallied as %d events", seed, steps, len(tally))
		}
	}
}

func TestATallyGivesUp(t *testing.T) {
	stream := experimenttest.Open(t, loop(0, 100)).Processes[0].Streams[0]
	if _, ok := stream.Tally(t.Context(), 10); ok {
		t.Error("it holds more than it may")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, ok := stream.Tally(ended, 1<<20); ok {
		t.Error("it goes on after its context has ended")
	}
}
