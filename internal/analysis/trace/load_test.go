package trace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func openText(t testing.TB, text string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Open(experimenttest.Build(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func loadText(t testing.TB, text string) *Trace {
	t.Helper()
	trace, err := Load(t.Context(), openText(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// describe names calls thread:call. A message is its sent, send done, posted, received and probed calls.
func describe(t *Trace) (lines []string) {
	name := func(refs ...Ref) (text string) {
		for _, ref := range refs {
			text += strings.Replace(fmt.Sprintf(" %d:%d", ref.Thread, ref.Call), "-1:-1", "-", 1)
		}
		return text
	}
	for _, m := range t.Messages {
		lines = append(lines, "message"+name(m.Sent, m.SendDone, m.Posted, m.Received, m.Probed))
	}
	for _, c := range t.Collectives {
		line := "collective"
		for _, part := range c.Parts {
			line += name(slices.Compact([]Ref{part.Started, part.Finished})...)
		}
		lines = append(lines, line)
	}
	problems := []string{"unreceived", "unsent", "open", "missing", "mismatched", "paused"}
	for _, l := range t.Loose {
		lines = append(lines, fmt.Sprint(problems[l.Problem], name(l.Call), " peer ", l.Peer))
	}
	return lines
}

func expect(t *testing.T, trace *Trace, want ...string) {
	t.Helper()
	if got := describe(trace); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestPairing(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"in order of posting", `
			0 call 1 2 MPI_Send send peer=1 bytes=1
			0 call 2 3 MPI_Send send peer=1 bytes=2
			1 call 1 2 MPI_Irecv post peer=any request=a
			1 call 2 3 MPI_Irecv post peer=0 request=b
			1 call 3 4 MPI_Wait receive peer=0 bytes=2 request=b
			1 call 4 5 MPI_Wait receive peer=0 bytes=1 request=a`,
			[]string{"message 0:0 0:0 1:0 1:3 -", "message 0:1 0:1 1:1 1:2 -"}},
		{"by tag and communicator", `
			comm c members=1,0
			0 call 1 2 MPI_Send send peer=1 tag=1
			0 call 2 3 MPI_Send send peer=1 tag=2
			0 call 3 4 MPI_Send send peer=1 tag=1 comm=c
			1 call 4 5 MPI_Recv receive peer=0 tag=1 comm=c
			1 call 5 6 MPI_Recv receive peer=0 tag=2
			1 call 6 7 MPI_Recv receive peer=0 tag=1`,
			[]string{"message 0:2 0:2 1:0 1:0 -", "message 0:1 0:1 1:1 1:1 -", "message 0:0 0:0 1:2 1:2 -"}},
		{"across threads", `
			0.2 call 1 2 MPI_Isend send peer=1 request=s
			0.1 call 2 3 MPI_Send send peer=1
			0.1 call 3 4 MPI_Wait done request=s
			1.2 call 1 2 MPI_Irecv post peer=0 request=a
			1.1 call 2 3 MPI_Irecv post peer=0 request=b
			1.1 call 3 4 MPI_Wait receive peer=0 request=a
			1.2 call 4 5 MPI_Wait receive peer=0 request=b`,
			[]string{"message 1:0 0:1 3:0 2:1 -", "message 0:0 0:0 2:0 3:1 -"}},
		{"cancelled and failed", `
			0 call 1 2 MPI_Startall send peer=1 request=a send peer=1 request=b
			0 call 2 3 MPI_Waitall cancelled request=a failed request=b
			0 call 3 4 MPI_Send send peer=1
			1 call 1 2 MPI_Startall post peer=0 request=a post peer=0 request=b
			1 call 2 3 MPI_Waitall cancelled request=a failed request=b
			1 call 3 4 MPI_Recv receive peer=0`,
			[]string{"message 0:2 0:2 1:2 1:2 -"}},
		{"truncated, freed and open", `
			0 call 1 2 MPI_Isend send peer=1 request=s
			0 call 2 3 MPI_Send send peer=1
			0 call 3 4 MPI_Send send peer=1
			1 call 1 2 MPI_Irecv post peer=any request=a
			1 call 2 3 MPI_Irecv post peer=0 request=b
			1 call 3 4 MPI_Wait failed peer=0 request=a freed request=b
			1 call 4 5 MPI_Irecv post peer=0 request=c`,
			[]string{"message 0:0 - 1:0 - -", "message 0:1 0:1 1:1 - -", "message 0:2 0:2 1:3 - -", "open 1:3 peer 0"}},
		{"probes", `
			0 call 1 2 MPI_Send send peer=1
			0 call 2 3 MPI_Send send peer=1
			0 call 3 4 MPI_Send send peer=1
			1 call 0 1 MPI_Irecv post peer=0 request=a
			1 call 1 3 MPI_Probe probe peer=0
			1 call 3 4 MPI_Probe probe peer=0
			1 call 4 5 MPI_Recv receive peer=0
			1 call 5 6 MPI_Mprobe match peer=0 request=m
			1 call 6 7 MPI_Waitall receive peer=0 request=m receive peer=0 request=a`,
			[]string{"message 0:0 0:0 1:0 1:5 -", "message 0:1 0:1 1:3 1:3 1:1", "message 0:2 0:2 1:4 1:5 1:4"}},
		{"loose", `
			0 call 1 2 MPI_Send send peer=1 bytes=8
			0 call 2 3 MPI_Send send peer=1 tag=1
			0 call 3 4 MPI_Send send peer=any
			1 call 1 2 MPI_Recv receive peer=0 bytes=4
			1 call 2 3 MPI_Recv receive peer=0 tag=2
			1 call 3 4 MPI_Recv receive peer=any`,
			[]string{"message 0:0 0:0 1:0 1:0 -", "mismatched 1:0 peer 0", "unsent 1:1 peer 0", "unreceived 0:1 peer 1"}},
		{"jobs apart", `
			job ranks=2
			0 call 1 2 MPI_Send send peer=1
			job ranks=2
			1 call 1 2 MPI_Recv receive peer=0`,
			[]string{"unreceived 0:0 peer 1", "unsent 1:0 peer 0"}},
		{"collectives", `
			0 call 1 2 MPI_Ibarrier collective request=a
			0 call 2 3 MPI_Bcast collective pattern=root-to-all root=0
			0 call 3 4 MPI_Wait done request=a
			0 call 4 5 MPI_Barrier collective
			0 call 5 6 MPI_Barrier collective
			1 call 1 2 MPI_Ibarrier collective request=a
			1 call 2 3 MPI_Bcast collective pattern=root-to-all root=1`,
			[]string{
				"collective 0:0 0:2 1:0 -", "collective 0:1 1:1", "collective 0:3", "collective 0:4",
				"missing 0:3 peer 1", "missing 0:4 peer 1", "mismatched 1:1 peer 0",
			}},
		{"intercommunicator", `
			comm c members=1,0 remote=2
			0 call 1 2 MPI_Bcast collective comm=c pattern=root-to-all root=0
			1 call 1 2 MPI_Bcast collective comm=c pattern=bystander
			2 call 1 2 MPI_Bcast collective comm=c pattern=root-to-all root=0`,
			[]string{"collective 1:0 0:0 2:0"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, loadText(t, c.text), c.want...) })
	}
}

func TestSamplesInsideMPIAreLeftOut(t *testing.T) {
	samples := loadText(t, "0 call 2 4 main>MPI_Barrier\n0 sample 1 main\n0 sample 3 main>MPI_Barrier").Threads[0].Samples
	if len(samples) != 1 || samples[0].Time != time.Second {
		t.Errorf("got %v, want only the sample at 1s", samples)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, openText(t, "0 call 1 2 MPI_Barrier")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// ring makes four calls a rank in each step, with the step as the tag modulo tags.
func ring(ranks, steps, tags int) string {
	var text strings.Builder
	for rank := range ranks {
		for step := range steps {
			from, tag := (rank+ranks-1)%ranks, step%tags
			for i, call := range []string{
				fmt.Sprintf("MPI_Irecv post peer=%d tag=%d request=r", from, tag),
				fmt.Sprintf("MPI_Isend send peer=%d tag=%d request=s", (rank+1)%ranks, tag),
				fmt.Sprintf("MPI_Waitall done request=s receive peer=%d tag=%d request=r", from, tag),
				"MPI_Barrier collective",
			} {
				fmt.Fprintf(&text, "%d call %dus %[2]dus %s\n", rank, 4*step+i, call)
			}
		}
	}
	return text.String()
}

func TestLongRunWithManyChannels(t *testing.T) {
	const ranks, steps = 3, pageLength + 10
	trace := loadText(t, ring(ranks, steps, 1000))
	if len(trace.Messages) != ranks*steps || len(trace.Collectives) != steps || len(trace.Loose) != 0 {
		t.Fatalf("%d messages, %d collectives, %d loose", len(trace.Messages), len(trace.Collectives), len(trace.Loose))
	}
	for _, m := range trace.Messages {
		if first := m.Posted.Call; m.Sent.Call != first+1 || m.SendDone.Call != first+2 || m.Received.Call != first+2 {
			t.Fatalf("%+v spans steps", m)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	const ranks, steps = 4, 40_000
	e := openText(b, ring(ranks, steps, 4))
	for b.Loop() {
		if _, err := Load(b.Context(), e); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(4*ranks*steps*b.N)/b.Elapsed().Seconds(), "calls/s")
}
