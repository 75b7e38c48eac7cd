package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestSumHearsRepeatedCallsAsOneUnlessTheyAreFiltered(t *testing.T) {
	const steps = 50
	early := replay.Filter{Keep: func(_ *experiment.Stream, e *experiment.Event) bool { return e.Start.Seconds() < 10 }}
	for name, c := range map[string]struct {
		lastEnding string
		filter     replay.Filter
		sends      int64
		asOne      bool
	}{
		"done":      {"done", replay.Filter{}, steps, true},
		"freed":     {"freed", replay.Filter{}, steps, true},
		"cancelled": {"cancelled", replay.Filter{}, steps - 1, true},
		"failed":    {"failed", replay.Filter{}, steps - 1, true},
		"filtered":  {"done", early, 10, false},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			for step := range steps {
				ending := "done"
				if step == steps-1 {
					ending = c.lastEnding
				}
				// Another thread ends the request.
				fmt.Fprintf(&text, "0.1 call %d %[1]d.1 MPI_Isend send peer=0 request=s\n0.2 call %[1]d.2 %[1]d.3 MPI_Wait %s request=s\n", step, ending)
				fmt.Fprintf(&text, "0.1 sample %d.5 main\n", step)
			}
			var calls, sends, heard, samples, ends int64
			r := replay.New(experimenttest.Open(t, text.String()))
			err := r.Play(t.Context(), c.filter, replay.Listener{Calls: true, EndRank: func(*replay.Rank) { ends++ }, Sum: func(e *replay.Event, times int64) {
				if calls += e.Count; e.Kept && len(e.Ops) == 1 && e.Ops[0].Sends() {
					sends, heard = sends+times, heard+1
				}
			}}, replay.Listener{Samples: true, Event: func(e *replay.Event) {
				if e.Kind == experiment.Sample {
					samples++
				}
			}})
			if err != nil || calls != 2*steps || sends != c.sends || samples != steps || ends != 1 || (heard < sends) != c.asOne {
				t.Errorf("of %d calls, %d sends are heard as %d, with %d samples, %d ends and the error %v", calls, sends, heard, samples, ends, err)
			}
		})
	}
}

func TestATallyShowsItsProgress(t *testing.T) {
	var text strings.Builder
	for step := range 1000 {
		fmt.Fprintf(&text, "0 call %d %[1]d.5 MPI_Send send peer=0 bytes=%[1]d\n", step)
	}
	r := replay.New(experimenttest.Open(t, text.String()))
	var most float64
	play(t, r, replay.Listener{Calls: true, Sum: func(*replay.Event, int64) { most = max(most, r.Progress()) }})
	if most < 0.5 || r.Progress() != 1 {
		t.Errorf("the progress reached %v while it read, and is %v at the end", most, r.Progress())
	}
}

func TestATallyNotesDamage(t *testing.T) {
	path := experimenttest.Build(t, "0 call 1 2 MPI_Send send peer=0")
	log := filepath.Join(path, "logs", "job000-rank0.sealed")
	data, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)-1]++ // The calls come last.
	if err := os.WriteFile(log, data, 0o600); err != nil {
		t.Fatal(err)
	}
	e, err := experiment.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	r := replay.New(e)
	if play(t, r, replay.Listener{Calls: true, Sum: func(*replay.Event, int64) {}}); !r.Ranks[0].Damaged {
		t.Error("the rank is taken to be whole")
	}
}
