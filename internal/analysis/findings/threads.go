package findings

import (
	"fmt"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/openmp"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/metrics"
)

// shortOfCores names the ranks that wait long for a core. That makes every function look guilty, so it stands alone.
func (x *examination) shortOfCores() []Finding {
	const severe = 0.25
	threads, _ := breakdown.Whole.Known(x.Run)
	waited, ran := tally[experiment.Rank]{}, time.Duration(0)
	for _, t := range threads {
		waited[t.Rank.Number] += t.Times[breakdown.WaitCPU]
		ran += t.Times[breakdown.Compute]
	}
	stake := waited.sum()
	if !x.reaches(stake, large) || float64(stake) < severe*float64(stake+ran) {
		return nil
	}
	return []Finding{{
		Kind: "cores", Stake: stake,
		Text:     fmt.Sprintf("Threads of %s are ready to run and have no core for %s", words.Ranks(waited.leaders(1.0/4)), words.Duration(stake)),
		Evidence: fmt.Sprintf("They compute for %s. Give each thread a core of its own.", words.Duration(ran)),
		Commands: "-header -metrics e.waitcpu -ranks",
	}}
}

// idleThreads names the function during which OpenMP threads wait most.
func (x *examination) idleThreads() []Finding {
	sums, _ := openmp.Times.Known(x.Run)
	var charges []charge
	for _, thread := range x.Threads {
		for site, stack := range thread.Stacks {
			var values metrics.Vector
			sums.AddTo(&values, thread.Index, int32(site))
			if path, length := x.own.of(stack), values.Get(metrics.OMPDelay); length > 0 && len(path) > 0 && !path[len(path)-1].MPI {
				charges = append(charges, charge{path: path, length: time.Duration(length)})
			}
		}
	}
	if !x.reaches(lengthOf(charges), large) {
		return nil
	}
	places, culprit := tally[string]{}, x.culprit(charges)
	for _, c := range charges {
		if path, ok := cutAt(c.path, culprit); ok {
			places[pathText(path)] += c.length
		}
	}
	return []Finding{{
		Kind: "idle_threads", Stake: places.sum(),
		Text:     fmt.Sprintf("OpenMP threads wait %s while others run %s", words.Duration(places.sum()), places.ranked()[0]),
		Evidence: fmt.Sprintf("That is %.0f%% of their waiting outside MPI.", percent(places.sum(), lengthOf(charges))),
		Commands: "-metrics ompdelay -functions",
	}}
}
