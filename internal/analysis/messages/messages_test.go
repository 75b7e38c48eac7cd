package messages

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/spill"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestRunsAreListedTogetherInOrderOfSending(t *testing.T) {
	var runs []*run.Run
	var want []experimenttest.Exchange
	for seed := range uint64(2) {
		text, exchanges := experimenttest.Random{Seed: seed, Ranks: 4, Steps: 6000, Polls: true}.Text()
		runs = append(runs, run.New(experimenttest.Open(t, text)))
		for _, e := range exchanges {
			want = append(want, *e)
		}
	}
	var got []experimenttest.Exchange
	unpaired, err := List(t.Context(), runs, 0, func(m *Message) error {
		got = append(got, experimenttest.Exchange{From: int(m.From), To: int(m.To), Bytes: m.Bytes, Sent: m.Sent, Received: m.Arrived})
		return nil
	})
	if err != nil || unpaired != nil || !slices.IsSortedFunc(got, func(a, b experimenttest.Exchange) int { return cmp.Compare(a.Sent, b.Sent) }) {
		t.Fatalf("the list is out of order, or %v, %v", err, unpaired)
	}
	byAll := func(a, b experimenttest.Exchange) int {
		return cmp.Or(cmp.Compare(a.Sent, b.Sent), cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Received, b.Received))
	}
	slices.SortFunc(got, byAll)
	if slices.SortFunc(want, byAll); !slices.Equal(got, want) {
		t.Errorf("the %d messages listed are not the %d that were sent", len(got), len(want))
	}
}

func TestALimitOrAnErrorEndsTheReplayEarly(t *testing.T) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "0 call %dms %[2]dms f>MPI_Send send peer=1\n1 call %[1]dms %[2]dms f>MPI_Recv receive peer=0\n", i, i+1)
	}
	r := run.New(experimenttest.Open(t, text.String()))
	r.BatchSize = 64
	for failure, want := range map[error]int{nil: 3, errors.New("closed"): 1} {
		listed := 0
		_, err := List(t.Context(), []*run.Run{r}, 3, func(*Message) error { listed++; return failure })
		if !errors.Is(err, failure) || listed != want || r.Progress() > 0.5 {
			t.Errorf("%v after %d messages and %.2f of the run", err, listed, r.Progress())
		}
	}
}

func TestALateMessageMakesTheRestSpill(t *testing.T) {
	const count = 2*mostHeld + 1000
	next := time.Duration(0)
	s := &sorter{emit: func(m *Message) error {
		if m.Sent != next || m.Bytes != 3*int64(next) {
			t.Fatalf("message %d is %+v", next, *m)
		}
		next++
		return nil
	}}
	defer s.store.Close()
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count - 1) {
		s.add(Message{Sent: time.Duration(i + 1), Bytes: 3 * int64(i+1)})
		s.release(0)
	}
	if len(s.held) >= mostHeld {
		t.Errorf("%d messages are held", len(s.held))
	}
	s.add(Message{})
	for _, before := range []time.Duration{1, count / 3, count} {
		if s.release(before); s.err != nil || next != before {
			t.Errorf("%d messages came before %d: %v", next, before, s.err)
		}
	}
}

func TestAFailureToSpillIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	s := new(sorter)
	for range mostHeld {
		s.add(Message{})
	}
	s.release(endOfTime)
	if _, ok := errors.AsType[*spill.Error](s.err); !ok {
		t.Errorf("got %v", s.err)
	}
}
