// Package findings turns what other analyses know of a run into a few findings in plain words.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/openmp"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
)

// Shares of the ranks' time below which nothing is reported. A steady cause counts from notable.
// What noise or ordinary communication can also produce counts from large.
const (
	notable = 0.05
	large   = 0.10
)

const mostOfAKind = 3

// Finding is one thing worth fixing.
type Finding struct {
	// Kind is cores, delay, idle_threads, overload, tiny_messages or polling.
	Kind string
	// Stake is the time involved, summed over ranks.
	Stake          time.Duration
	Text, Evidence string
	// Commands are the erprint commands that show more.
	Commands string
}

type examination struct {
	*run.Run
	history *waits.History
	blames  map[waits.Blame]time.Duration
	uses    uses
	loads   []efficiency.Load
	own     ownPaths
	// rankTime is the run's length times its ranks.
	rankTime time.Duration
	// yardstick is rankTime, but no less than start-up takes, so that a trivial run has no findings.
	yardstick time.Duration
}

// All gives the findings of the whole run, with the most time at stake first.
var All = &run.Analysis[[]Finding]{Needs: []run.Need{waits.Recorded, waits.Blames, used, efficiency.Whole, breakdown.Whole, openmp.Times}, Derive: examine}

func examine(ctx context.Context, r *run.Run) (_ []Finding, err error) {
	x := examination{Run: r, own: newOwnPaths(r.Experiment)}
	x.history, _ = waits.Recorded.Known(r)
	x.uses, _ = used.Known(r)
	x.loads, _ = efficiency.Whole.Known(r)
	if x.blames, err = waits.Blames.Of(ctx, r); err != nil {
		return nil, err
	}
	for _, load := range x.loads {
		ranks := time.Duration(len(load.Useful))
		x.rankTime += ranks * load.Length
		x.yardstick += ranks * max(load.Length, load.StartUp)
	}
	if x.rankTime <= 0 {
		return nil, nil
	}
	if short := x.shortOfCores(); short != nil {
		return short, nil
	}
	findings := slices.Concat(x.delays(), x.idleThreads(), x.overloads(), x.tinyMessages(), x.polling())
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Stake, a.Stake) })
	return findings, nil
}

func (x *examination) reaches(d time.Duration, share float64) bool {
	return float64(d) >= share*float64(x.yardstick)
}

func (x *examination) shareText(d time.Duration) string {
	return fmt.Sprintf("%.0f%% of all ranks' time", percent(d, x.rankTime))
}

func percent(part, whole time.Duration) float64 { return 100 * float64(part) / float64(whole) }

// tally is time by key.
type tally[K cmp.Ordered] map[K]time.Duration

// ranked returns the keys, heaviest first.
func (t tally[K]) ranked() []K {
	return slices.SortedFunc(maps.Keys(t), func(a, b K) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
}

// leaders returns, in order, the keys with at least a share of the heaviest one's time.
func (t tally[K]) leaders(share float64) []K {
	var most time.Duration
	for _, d := range t {
		most = max(most, d)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(k K) bool { return float64(t[k]) < share*float64(most) })
}

func (t tally[K]) sum() (sum time.Duration) {
	for _, d := range t {
		sum += d
	}
	return sum
}
