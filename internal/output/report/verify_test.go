package report

import (
	"testing"

	"github.com/waitall/waitall/experiment"
)

func TestVerifyBlamesTheProgramOnlyForAWholeRecording(t *testing.T) {
	pause := []experiment.Span{{Start: 1}}
	for _, c := range []struct {
		want  string
		spoil func(ranks []*experiment.Process)
	}{
		{"program", func(ranks []*experiment.Process) { ranks[2].Pauses = pause }},
		{"paused", func(ranks []*experiment.Process) { ranks[1].Pauses = pause }},
		{"cut", func(ranks []*experiment.Process) { ranks[1].Stopped = "the disk is full" }},
	} {
		subject := writtenSubject(t, "job ranks=3\n0 call 1ms 2ms main>MPI_Send send peer=1")
		c.spoil(subject[0].Processes)
		verdict, err := Verify(t.Context(), subject, 0)
		if err != nil {
			t.Fatal(err)
		}
		if rows := verdict.Table.Rows; !verdict.Failed || len(rows) != 1 || rows[0][2] != c.want {
			t.Errorf("got %v, want one failure with the cause %s", rows, c.want)
		}
	}
}
