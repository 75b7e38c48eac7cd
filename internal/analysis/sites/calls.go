// Package sites adds up MPI calls by the line that makes them, and by the communicator that they use.
package sites

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// Site is an MPI function and the line that calls it, as the run's FrameView shows that. Line is zero where it is not known.
type Site struct {
	Call, Caller, File string
	Line               int
}

func (s Site) compare(other Site) int {
	return cmp.Or(cmp.Compare(s.Call, other.Call), cmp.Compare(s.Caller, other.Caller), cmp.Compare(s.File, other.File), cmp.Compare(s.Line, other.Line))
}

// siteFinder returns a function that gives the site of a call's stack.
func siteFinder(r *run.Run) func(experiment.StackID) Site {
	leafOf := r.LeafViewer()
	return func(stack experiment.StackID) Site {
		site := Site{Call: replay.Function(r.Experiment, stack), Caller: experiment.UnknownFunction}
		// A view may drop or rename the MPI function's frame, so it is told by its place.
		frames := leafOf(stack)
		frames = frames[min(1, len(frames)):]
		for above := r.Parent(stack); len(frames) == 0 && above != 0; above = r.Parent(above) {
			frames = leafOf(above)
		}
		if len(frames) > 0 {
			site.Caller, site.File, site.Line = frames[0].Function, frames[0].File, frames[0].Line
		}
		return site
	}
}

// Cost is what some calls took, summed over ranks.
type Cost struct {
	Calls, Bytes int64
	// Time includes Wait.
	Time, Wait time.Duration
	// BytesUnknown is set if Bytes may lack what was given to collectives, which format 1 does not tell.
	BytesUnknown bool
}

func (c *Cost) add(other Cost) {
	c.Calls, c.Bytes, c.Time, c.Wait = c.Calls+other.Calls, c.Bytes+other.Bytes, c.Time+other.Time, c.Wait+other.Wait
	c.BytesUnknown = c.BytesUnknown || other.BytesUnknown
}

// CallSite is the calls of one Site. Its Bytes are all that they sent, received or moved otherwise.
type CallSite struct {
	Site
	Cost
	// ByRank divides Time among the ranks that made a call here.
	ByRank map[experiment.Rank]time.Duration
}

// Spread returns the least, the mean and the most time of some ranks, one at least. A rank that made no call here has none.
func (s *CallSite) Spread(ranks []experiment.Rank) (least, mean, most time.Duration) {
	least = s.Time
	for _, rank := range ranks {
		least, most = min(least, s.ByRank[rank]), max(most, s.ByRank[rank])
	}
	return least, s.Time / time.Duration(len(ranks)), most
}

var (
	moved = []metrics.Metric{
		metrics.MPIBytesSent, metrics.MPIBytesReceived, metrics.MPIBytesPut, metrics.MPIBytesGet, metrics.MPIBytesWritten, metrics.MPIBytesRead,
	}
	// CallMetrics are those that Calls adds up.
	CallMetrics = metrics.SetOf(metrics.MPICalls, metrics.MPITime, metrics.MPIWait) | metrics.SetOf(moved...)
)

// Calls returns the call sites of all the runs, those that took the most time first.
func Calls(ctx context.Context, runs []*run.Run) ([]*CallSite, error) {
	all := map[Site]*CallSite{}
	for _, r := range runs {
		payload := totals.Available(r.Experiment) & metrics.SetOf(metrics.MPIPayload)
		found, err := totals.Of(ctx, r, CallMetrics|payload)
		if err != nil {
			return nil, err
		}
		siteOf, byStack := siteFinder(r), make([]*CallSite, r.StackCount())
		for key, values := range found.All() {
			if byStack[key.Stack] == nil {
				site := siteOf(key.Stack)
				if all[site] == nil {
					all[site] = &CallSite{Site: site, ByRank: map[experiment.Rank]time.Duration{}}
				}
				byStack[key.Stack] = all[site]
			}
			site, cost := byStack[key.Stack], costOf(values, payload != 0)
			site.add(cost)
			site.ByRank[key.Rank] += cost.Time
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *CallSite) int { return cmp.Or(cmp.Compare(b.Time, a.Time), a.compare(b.Site)) }), nil
}

func costOf(values metrics.Vector, hasPayload bool) Cost {
	cost := Cost{Calls: values.Get(metrics.MPICalls), Time: time.Duration(values.Get(metrics.MPITime)), Wait: time.Duration(values.Get(metrics.MPIWait))}
	for _, m := range moved {
		cost.Bytes += values.Get(m)
	}
	if hasPayload {
		cost.Bytes += values.Get(metrics.MPIPayload)
	} else {
		cost.BytesUnknown = cost.Bytes == 0
	}
	return cost
}
