package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// partSlack is for the CPU time between a part's sample and its function, which is a few instructions.
const partSlack = 0.02

// ownTimers adds up the lines of "name,seconds" that the program printed, which must be for these names.
func (r *recording) ownTimers(t testing.TB, names ...string) map[string]float64 {
	t.Helper()
	timers := map[string]float64{}
	for _, row := range parseCSV(t, "name,seconds\n"+r.stdout) {
		timers[row["name"]] += number(t, row["seconds"])
	}
	if !slices.Equal(slices.Sorted(maps.Keys(timers)), slices.Sorted(slices.Values(names))) {
		t.Fatalf("want timers for %s; the program printed %q", strings.Join(names, ", "), r.stdout)
	}
	return timers
}

// expectParts checks the sampled CPU time of functions that time themselves with parts.h.
func (r *recording) expectParts(t testing.TB, names ...string) {
	t.Helper()
	got := r.functions(t, "i.totalcpu")
	for name, seconds := range r.ownTimers(t, names...) {
		got.between(t, name, "i.totalcpu", seconds-partSlack, seconds+partSlack)
	}
}

// expectCallTimes checks that each function spent at least so long in MPI, and no longer than by stopwatch.h.
func (r *recording) expectCallTimes(t testing.TB, least map[string]float64) {
	t.Helper()
	const rateError, rounding = 0.01, 1e-5
	got := r.functions(t, "i.mpitime")
	for name, seconds := range r.ownTimers(t, slices.Collect(maps.Keys(least))...) {
		got.between(t, name, "i.mpitime", least[name]*(1-rateError), seconds*(1+rateError)+rounding)
	}
}
