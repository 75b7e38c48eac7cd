package report

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func writtenSubject(t *testing.T, text string) Subject {
	t.Helper()
	return Subject{run.New(experimenttest.Open(t, text))}
}

func TestPatternsHaveTheirMessagesRoundsAndPictures(t *testing.T) {
	const ranks = 8
	send := func(to int) string { return fmt.Sprintf(" inner-send peer=%d bytes=4", to) }
	receive := func(from int) string { return fmt.Sprintf(" inner-receive peer=%d bytes=4", from) }
	for _, c := range []struct {
		picture                 string
		steps, messages, rounds int
		step                    func(rank, step int) string
	}{
		{"|   |   `-> 7", 3, ranks - 1, 3, func(rank, step int) string {
			if bit := 1 << step; rank < bit {
				return send(rank + bit)
			} else if rank < 2*bit {
				return receive(rank - bit)
			}
			return ""
		}},
		{"round 3:  0<->4  1<->5", 3, ranks * 3, 3, func(rank, step int) string { return send(rank^1<<step) + receive(rank^1<<step) }},
		{"rounds 1-14:  ring 0 -> 1", 14, ranks * 14, 14, func(rank, _ int) string {
			return send((rank+1)%ranks) + receive((rank+ranks-1)%ranks)
		}},
	} {
		text := "inside view=whole\n"
		for rank := range ranks {
			text += fmt.Sprintf("%d call 1ms 2ms main@a.c:3>MPI_Any collective bytes=4", rank)
			for step := range c.steps {
				text += c.step(rank, step)
			}
			text += "\n"
		}
		subject := writtenSubject(t, text)
		got, err := Collectives(t.Context(), subject, 0)
		want := fmt.Sprintf("[[1 1 8 4 4 %d %d %d MPI_Any main (a.c:3)]]", c.messages, 4*c.messages, c.rounds)
		if err != nil || fmt.Sprint(got.Rows) != want {
			t.Errorf("got %v, %v, want %s", got, err, want)
		}
		lines, err := DrawCollective(t.Context(), subject, 1, 1)
		if picture := strings.Join(lines, "\n"); err != nil || !strings.Contains(picture, c.picture) {
			t.Errorf("%v: no %q in\n%s", err, c.picture, picture)
		}
	}
}

func TestNonBlockingMessagesGoToTheStartAndTheCompletion(t *testing.T) {
	subject := writtenSubject(t, `inside view=whole
0   call 1ms 2ms main>MPI_Iallreduce collective bytes=8 request=a
0.2 call 3ms 4ms other>MPI_Barrier inner-send peer=1 bytes=8 request=a inner-receive peer=1 bytes=16 request=a
0.3 call 5ms 6ms third>MPI_Wait done request=a
1   call 1ms 2ms main>MPI_Init`)
	tree, err := profile.Of(t.Context(), subject, metrics.Inner(), nil)
	if err != nil {
		t.Fatal(err)
	}
	rows := profile.Fold(tree, profile.FunctionName)
	for name, want := range map[string][2]int64{"MPI_Iallreduce": {8, 0}, "MPI_Barrier": {0, 0}, "MPI_Wait": {0, 16}} {
		v := cmp.Or(rows[name], new(profile.Row)).Exclusive
		if got := [2]int64{v.Get(metrics.MPICollBytesSent), v.Get(metrics.MPICollBytesReceived)}; got != want {
			t.Errorf("%s sent and received %v, want %v", name, got, want)
		}
	}
}

func TestWhatWasNotSeenIsNeverASilentZero(t *testing.T) {
	const silent = "0 call 1ms 2ms main>MPI_Barrier collective\n1 call 1ms 2ms main>MPI_Barrier collective\n"
	const seen = "0 call 3ms 4ms main>MPI_Bcast collective bytes=4 inner-send peer=1 bytes=4\n"
	for text, want := range map[string]string{
		silent: "collect --inside",
		"inside view=missing reason=layout\n" + silent:     "missing: layout",
		"inside view=whole\n" + silent:                     "missing: no message was seen in MPI_Barrier",
		"inside view=whole\n" + silent + seen:              "partial: no message was seen in 2 of 2 calls of MPI_Barrier",
		"inside view=partial reason=shm\n" + silent + seen: "partial: on 2 of 2 ranks, shm",
	} {
		subject := writtenSubject(t, text)
		_, err := CollMatrix(t.Context(), subject, 0)
		if got := fmt.Sprint(err, subject[0].Gaps); !strings.Contains(got, want) || (err == nil) != strings.HasPrefix(want, "partial") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
