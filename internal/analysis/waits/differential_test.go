package waits_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

// The analysis that held every call in memory is the oracle. The two lay out the time among polls differently.
func TestTheReplayAgreesWithTheTrace(t *testing.T) {
	for seed := range uint64(40) {
		random := experimenttest.Random{Seed: seed, Ranks: 2 + int(seed%5), Steps: 30 + int(seed%7)*200, Polls: seed%3 == 0}
		text, _ := random.Text()
		e, wanted := experimenttest.Open(t, text), metrics.Matched()
		if random.Polls {
			wanted &^= metrics.SetOf(metrics.MPIDelay, metrics.CritPath)
		}
		old, err := trace.Load(t.Context(), e)
		if err != nil || len(old.Loose) > 0 {
			t.Fatal(seed, err, old.Loose)
		}
		want, got := map[string]float64{}, map[string]float64{}
		for place, values := range waiting.Metrics(old, waiting.Find(old), wanted, waiting.Everything{}).All() {
			for _, m := range values.NonZero().Members() {
				want[fmt.Sprint(old.Threads[place.Thread].Rank, m, place.Stack)] = float64(values.Get(m))
			}
		}
		r := run.New(e)
		r.BatchSize, r.Spool = []int{0, 1, 7, 50}[seed%4], seed%8 >= 4
		found, err := totals.Of(t.Context(), r, wanted)
		if err != nil || r.Unpaired+r.Impossible > 0 {
			t.Fatal(seed, err, r.Unpaired, r.Impossible)
		}
		for key, values := range found.All() {
			for _, m := range values.NonZero().Members() {
				got[fmt.Sprint(key.Rank, m, key.Stack)] = float64(values.Get(m))
			}
		}
		rounding := float64(2 * time.Microsecond)
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, rounding), cmpopts.IgnoreMapEntries(func(_ string, v float64) bool { return v < rounding })); diff != "" {
			t.Fatalf("%+v:\n%s", random, diff)
		}
	}
}
