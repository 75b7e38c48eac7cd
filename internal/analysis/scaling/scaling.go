// Package scaling compares runs of one program on different numbers of cores, by the POP model.
package scaling

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// Kind says how the work changes with the cores.
type Kind string

// Strong scaling keeps the work, and Weak the work for each core.
const (
	Strong Kind = "strong"
	Weak   Kind = "weak"
)

// Point is one run, measured against the one with fewest cores.
type Point struct {
	Run *run.Run
	// Threads is the most that a rank has at once.
	Ranks, Threads int
	Elapsed        time.Duration
	// Speedup is in work done a second. Global is the product of the other two efficiencies.
	Speedup, Parallel, Computation, Global float64

	// teams has the threads of each rank.
	teams [][]breakdown.Thread
}

// Cores counts its threads.
func (p *Point) Cores() int { return p.Ranks * p.Threads }

func (p *Point) coreTime() float64 { return float64(p.Cores()) * float64(p.Elapsed) }

// Needs are what Points listens for.
var Needs = []run.Need{efficiency.Whole, breakdown.Whole}

// Points returns the runs' points, fewest cores first.
func Points(ctx context.Context, runs []*run.Run, kind Kind) ([]Point, error) {
	points := make([]Point, len(runs))
	for i, r := range runs {
		if err := r.Prepare(ctx, Needs...); err != nil {
			return nil, err
		}
		if points[i] = measure(r); points[i].Elapsed <= 0 {
			return nil, fmt.Errorf("%s has no length: it needs MPI's calls, or to be a program without MPI that ended", r.Path)
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.Cores(), b.Cores()), cmp.Compare(a.Ranks, b.Ranks), cmp.Compare(a.Elapsed, b.Elapsed))
	})
	for i := range points {
		base, p := &points[0], &points[i]
		work := kind.work(base, p)
		p.Speedup, p.Computation = work*float64(base.Elapsed)/float64(p.Elapsed), 1
		if p.Parallel > 0 {
			p.Computation = work * base.Parallel * base.coreTime() / (p.Parallel * p.coreTime())
		}
		p.Global = p.Parallel * p.Computation
	}
	return points, nil
}

// work returns how many times the base's work a run does.
func (k Kind) work(base, p *Point) float64 {
	if k == Weak {
		return float64(p.Cores()) / float64(base.Cores())
	}
	return 1
}

func measure(r *run.Run) Point {
	p := Point{Run: r, Ranks: max(r.Experiment.Ranks(), 1), Threads: 1, Parallel: 1}
	threads, _ := breakdown.Whole.Known(r)
	p.teams = byRank(threads)
	for _, team := range p.teams {
		p.Threads = max(p.Threads, mostAtOnce(team))
	}
	loads, _ := efficiency.Whole.Known(r)
	if len(loads) == 0 && p.Ranks == 1 {
		for _, process := range r.Processes {
			p.Elapsed = max(p.Elapsed, process.End)
		}
		var all breakdown.Times
		for _, t := range threads {
			all.Add(t.Times)
		}
		absent := time.Duration(p.unusedTimes()[experiment.IdleFunction])
		p.Parallel = 1 - float64(all[breakdown.OMPWait]+absent)/float64(max(all.Total()+absent, 1))
		return p
	}
	var f efficiency.Figures
	if f.Add(loads); f.Length > 0 {
		p.Elapsed, p.Parallel = f.Length, f.Hybrid()
	}
	// Hybrid efficiency knows only of threads that exist, but a core is idle before its thread starts too.
	if p.Threads > 1 && f.Work > 0 {
		var coreTime float64
		for _, load := range loads {
			coreTime += float64(p.Threads*len(load.Useful)) * float64(load.Length)
		}
		p.Parallel = min(p.Parallel, float64(f.Work)/coreTime)
	}
	return p
}

// Loss is a function's own time beyond ideal scaling, as a share of the largest run's.
type Loss struct {
	Function string
	Share    float64
}

// TimeMetrics are those that give functions' own time in all the runs.
func TimeMetrics(runs []*run.Run) metrics.Set {
	sampled := metrics.Total
	for _, r := range runs {
		if !totals.Available(r.Experiment).Has(metrics.Total) {
			sampled = metrics.TotalCPU
		}
	}
	return metrics.SetOf(sampled, metrics.MPITime)
}

// Losses compares the last point with the first, and returns the largest loss first.
func Losses(ctx context.Context, points []Point, kind Kind) ([]Loss, error) {
	base, largest := &points[0], &points[len(points)-1]
	wanted, shares := TimeMetrics([]*run.Run{base.Run, largest.Run}), map[string]float64{}
	for p, weight := range map[*Point]float64{base: -kind.work(base, largest), largest: 1} {
		times, err := p.ownTimes(ctx, wanted)
		if err != nil {
			return nil, err
		}
		for function, length := range times {
			shares[function] += weight * float64(length) / largest.coreTime()
		}
	}
	var losses []Loss
	for _, function := range slices.Sorted(maps.Keys(shares)) {
		losses = append(losses, Loss{function, shares[function]})
	}
	slices.SortStableFunc(losses, func(a, b Loss) int { return cmp.Compare(b.Share, a.Share) })
	return losses, nil
}

// ownTimes takes MPI functions' time from their calls, and that of others from samples.
func (p *Point) ownTimes(ctx context.Context, wanted metrics.Set) (map[string]int64, error) {
	r, inMPI := p.Run, metrics.SetOf(metrics.MPITime)
	sampled := (wanted &^ inMPI).Members()[0]
	if !r.UsedMPI {
		wanted &^= inMPI
	}
	found, err := totals.Of(ctx, r, wanted)
	if err != nil {
		return nil, err
	}
	counted := map[totals.Key]bool{}
	for _, t := range slices.Concat(p.teams...) {
		counted[totals.Key{Process: t.Rank.Process, Rank: t.Rank.Number, Thread: t.Number}] = true
	}
	times, framesOf := p.unusedTimes(), r.StackViewer()
	for key, values := range found.All() {
		stack, length := key.Stack, values.Get(sampled)
		if replay.Function(r.Experiment, stack) != "" {
			length = values.Get(metrics.MPITime)
		}
		if key.Stack = 0; counted[key] && !r.StartsMPI(stack) && !r.EndsMPI(stack) {
			times[framesOf(stack)[0].Function] += length
		}
	}
	return times, nil
}
