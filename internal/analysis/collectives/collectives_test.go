package collectives

import (
	"fmt"
	"slices"
	"testing"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestEachMessageComesOnceWithItsEnds(t *testing.T) {
	// The second thread of rank 1 sees a message of the broadcast, and returns long after that has completed.
	r := run.New(experimenttest.Open(t, `inside view=whole
0   call 1ms 2ms  main>MPI_Ibcast collective request=a inner-send peer=1 bytes=1 request=a at=1ms inner-send peer=1 bytes=2 request=a at=2ms
0   call 3ms 4ms  main>MPI_Wait done request=a inner-send peer=1 bytes=3 request=a at=4ms
0   call 7ms 8ms  main>MPI_Win_fence inner-send peer=1 bytes=4
1   call 1ms 2ms  main>MPI_Ibcast collective request=a
1   call 5ms 6ms  main>MPI_Wait done request=a inner-receive peer=0 bytes=2 request=a at=6ms
1   call 7ms 9ms  main>MPI_Win_fence inner-receive peer=0 bytes=4 at=9ms
1.2 call 2ms 20ms other>MPI_Probe inner-receive peer=0 bytes=1 request=a at=3ms`))
	text := func(e End) string {
		return fmt.Sprint(e.Rank, " ", replay.Function(r.Experiment, e.Call.Stack), " ", e.Time)
	}
	for _, r.BatchSize = range []int{1, 100} {
		var got []string
		m := NewMessages(r, func(m *Message) { got = append(got, fmt.Sprint(m.Bytes, ": ", text(m.From), " > ", text(m.To))) })
		if err := r.Play(t.Context(), replay.Listener{Paired: m.Paired, Collective: m.Collective}); err != nil {
			t.Fatal(err)
		}
		m.End()
		slices.Sort(got)
		if want := []string{
			"1: 0 MPI_Ibcast 1ms > 1 MPI_Ibcast 3ms", "2: 0 MPI_Ibcast 2ms > 1 MPI_Wait 6ms",
			"3: 0 MPI_Wait 4ms > 1  0s", "4: 0 MPI_Win_fence 7ms > 1 MPI_Win_fence 9ms",
		}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCallsOfASiteCountInTheOrderOfTheirStart(t *testing.T) {
	r := run.New(experimenttest.Open(t, `inside view=whole
comm upper members=1,2
1 call 1ms 2ms main>MPI_Ibcast collective comm=upper request=c inner-send peer=2 bytes=3 request=c
2 call 1ms 2ms main>MPI_Ibcast collective comm=upper request=c
comm lower members=0,1
0 call 3ms 4ms main>MPI_Ibcast collective comm=lower request=a inner-send peer=1 bytes=1 request=a
0 call 4ms 5ms main>MPI_Ibcast collective comm=lower request=b inner-send peer=1 bytes=2 request=b
0 call 5ms 6ms main>MPI_Wait done request=b
0 call 8ms 9ms main>MPI_Wait done request=a
1 call 3ms 4ms main>MPI_Ibcast collective comm=lower request=a
1 call 4ms 5ms main>MPI_Ibcast collective comm=lower request=b
1 call 5ms 6ms main>MPI_Waitall done request=a done request=b done request=c`))
	sites, err := Sites(t.Context(), []*run.Run{r})
	if err != nil || len(sites) != 1 || sites[0].Calls != 3 {
		t.Fatalf("got %v, %v, want one site with three calls", sites, err)
	}
	for call := int64(1); call <= 3; call++ {
		if shape, err := sites[0].Shape(t.Context(), call); err != nil || shape.Ranks != 2 || len(shape.Hops) != 1 || shape.Hops[0].Bytes != call {
			t.Errorf("call %d is %+v, %v", call, shape, err)
		}
	}
}

func TestTheViewIsJudgedInTheSamePlay(t *testing.T) {
	r := run.New(experimenttest.Open(t, "inside view=whole\n0 call 1ms 2ms main>MPI_Barrier collective\n1 call 1ms 2ms main>MPI_Barrier collective"))
	if err := r.Prepare(t.Context(), Counts, ByReceiver, BySite); err != nil {
		t.Fatal(err)
	}
	if err := NoteGaps(t.Context(), r); err != nil || len(r.Gaps) != 1 || Bypassed(r) == "" || r.Plays != 1 {
		t.Errorf("%v: gaps %q and verdict %q after %d plays", err, r.Gaps, Bypassed(r), r.Plays)
	}
	if _, known := probed.Known(r); known {
		t.Error("the logs were read again")
	}
}
