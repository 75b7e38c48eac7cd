package waiting_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/internal/analysis/waiting"
)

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
			tr := traceOfText(t, calls+c.samples)
			want := map[string]time.Duration{"1 parse": c.parse * time.Millisecond, "1 load": c.load * time.Millisecond}
			path, delay := map[string]time.Duration{"1 load": 0}, map[string]time.Duration{"1 load": 0}
			waits := waiting.Find(tr)
			for place, length := range waiting.CriticalPath(tr, waits) {
				path[rankAndLeaf(tr, place.Thread, place.Stack)] += length
			}
			for blame, length := range waiting.Delay(tr, waits) {
				delay[rankAndLeaf(tr, blame.Culprit.Thread, blame.Culprit.Stack)] += length
			}
			if diff := cmp.Diff(want, path) + cmp.Diff(want, delay); diff != "" {
				t.Errorf("path %v, delay %v; want %v", path, delay, want)
			}
		})
	}
}
