package findings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// eachRank has two ranks take the same samples, in a run of 10 s.
func eachRank(samples string) (text string) {
	for rank := range 2 {
		text += strings.ReplaceAll("R call 0 0 main>MPI_Init\n"+samples+"\nR call 10 10 main>MPI_Finalize\n", "R", fmt.Sprint(rank))
	}
	return text
}

func diagnose(t *testing.T, text string, at experiment.Placement) []findings.Finding {
	t.Helper()
	e := experimenttest.Open(t, text)
	for _, p := range e.Processes {
		p.Placement = &at
	}
	found, err := findings.Of(t.Context(), run.New(e))
	if err != nil || len(found) == 0 {
		t.Fatal(found, err)
	}
	return found
}

func TestAShortageOfCoresIsToldByItsCause(t *testing.T) {
	const starved = "R sample 10 main>solve cpu=5 waitcpu time=5"
	for _, c := range []struct {
		kind, samples, advice string
		at                    experiment.Placement
		gain                  time.Duration
	}{
		{"quota", starved, "limit to 2 cores", experiment.Placement{Cores: []int{0, 1}, HostCores: 2, Quota: 1}, 5},
		{"busy_host", starved, "nothing else uses", experiment.Placement{Cores: []int{0, 1}, HostCores: 2, Quota: 2}, 5},
		{"binding", starved, "--bind-to none", experiment.Placement{Cores: []int{3}, HostCores: 4}, 5},
		{"oversubscribed", starved, "Give the job 2 cores", experiment.Placement{Cores: []int{0}, HostCores: 1}, 5},
		// Half of the core's time goes to spinning.
		{"oversubscribed", "R sample 5 main>solve cpu=2.5 waitcpu time=2.5\nR call 5 10 main>MPI_Barrier collective\nR sample 10 main>MPI_Barrier cpu=2.5 waitcpu time=2.5",
			"at most 1 rank", experiment.Placement{Cores: []int{0}, HostCores: 1}, 5},
		// No core shortens a sleep.
		{"busy_host", "R sample 7 main>solve cpu=3 waitcpu time=4\nR sample 10 main>rest>libc.so.6!usleep cpu=0 sleep time=3",
			"nothing else uses", experiment.Placement{Cores: []int{0, 1}, HostCores: 2}, 4},
		{"sound", "R sample 10 main>solve cpu=10", "solve", experiment.Placement{Cores: []int{0, 1}, HostCores: 2, Quota: 2}, 0},
	} {
		if f := diagnose(t, eachRank(c.samples), c.at)[0]; f.Kind != c.kind || f.Gain != c.gain*time.Second || !strings.Contains(f.Advice, c.advice) {
			t.Errorf("want %s with %q and a gain of %d s, got %+v", c.kind, c.advice, c.gain, f)
		}
	}
}

func TestAShortageOfCoresHidesOnlyTheIdlingThatItCauses(t *testing.T) {
	for samples, want := range map[string]string{
		`R   sample 10 main>reorder cpu=4 waitcpu time=6 ompwork idlers=1
		 R.2 sample 10 "<OMP-idle>" cpu=0 sleep time=10 ompwait`: "busy_host idle_threads",
		`R   sample 4  main>forces cpu=4 ompwork
		 R   sample 10 main>forces cpu=0 sleep time=6 ompwait
		 R.2 sample 10 main>forces cpu=4 waitcpu time=6 ompwork idlers=0.6`: "busy_host",
	} {
		var kinds []string
		for _, f := range diagnose(t, eachRank(samples), experiment.Placement{Cores: []int{0, 1, 2, 3}, HostCores: 4}) {
			kinds = append(kinds, f.Kind)
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("the findings are %q, want %q, of\n%s", got, want, samples)
		}
	}
}
