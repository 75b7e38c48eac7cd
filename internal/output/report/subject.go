// Package report turns the results of analyses into the tables that erprint prints. It prints nothing and keeps no settings.
package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/metrics"
)

// Subject is the runs that a report adds up.
type Subject []*run.Run

// Narrow sets the ranks and the events that later reports cover, and how their stacks are shown.
func (s Subject) Narrow(ranks run.Selection, scope run.Scope, view run.FrameView) {
	for i, r := range s {
		r.Selected, r.View = ranks, view
		r.Narrow(scope, i+1)
	}
}

// Want has analyses join each run's next replay.
func (s Subject) Want(needs ...run.Need) {
	for _, r := range s {
		r.Want(needs...)
	}
}

// Available returns the metrics that every run can give.
func (s Subject) Available() metrics.Set {
	available := metrics.Every()
	for _, r := range s {
		available &= totals.Available(r.Experiment)
	}
	return available
}

// Check explains why some run cannot give a wanted metric, or returns nil.
func (s Subject) Check(wanted metrics.Set) error {
	for _, r := range s {
		if err := totals.CheckRun(r, wanted); err != nil {
			return err
		}
	}
	return nil
}

// ListedTree returns the calls that a list of these metrics draws on. With MPI metrics it has whatever
// made an MPI call, since it says something that MPI_Irecv received nothing.
func (s Subject) ListedTree(ctx context.Context, wanted metrics.Set, by Grouping) (*profile.Tree, error) {
	if wanted == 0 {
		wanted = metrics.Default(s.Available()).Metrics()
	}
	if wanted&^metrics.Sampled() != 0 {
		wanted |= metrics.SetOf(metrics.MPICalls)
	}
	return profile.Of(ctx, s, wanted, by.nameOf)
}

// Function resolves a name as Tree.Find does, and knows the name of the whole program too.
func (s Subject) Function(ctx context.Context, wanted metrics.Set, name string, n int) (string, error) {
	tree, err := s.ListedTree(ctx, wanted, ByFunction)
	if err != nil || name == profile.TotalName {
		return name, err
	}
	return tree.Find(name, n)
}

// Total returns the wanted metrics for the whole of all runs.
func (s Subject) Total(ctx context.Context, wanted metrics.Set) (total metrics.Vector, err error) {
	for _, r := range s {
		found, err := totals.Of(ctx, r, wanted)
		if err != nil {
			return total, err
		}
		total = total.Plus(found.Sum())
	}
	return total, nil
}

// ObjectPaths returns the objects that the runs' stacks pass through, in order.
func (s Subject) ObjectPaths() []string {
	paths := map[string]bool{}
	for _, r := range s {
		for stack := range experiment.StackID(r.StackCount()) {
			for _, frame := range r.Leaf(stack) {
				paths[frame.Object] = true
			}
		}
	}
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

// selectedRanks returns the selected ranks that some run has, in order.
func (s Subject) selectedRanks() []experiment.Rank {
	var ranks []experiment.Rank
	for _, r := range s {
		for rank := range experiment.Rank(r.Experiment.Ranks()) {
			if r.Selected.Has(rank) {
				ranks = append(ranks, rank)
			}
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// doubtfulRanks returns the ranks whose log is missing or damaged in some run. A zero of theirs means only "not seen".
func (s Subject) doubtfulRanks() map[experiment.Rank]bool {
	doubtful := map[experiment.Rank]bool{}
	for _, r := range s {
		whole := r.WholeRanks()
		for rank := range experiment.Rank(r.Experiment.Ranks()) {
			if !whole[rank] {
				doubtful[rank] = true
			}
		}
	}
	return doubtful
}

// seenRanks returns the selected ranks in order, less the doubtful ones that show nothing. A lost rank is unknown, not idle.
func (s Subject) seenRanks(shows func(experiment.Rank) bool) []experiment.Rank {
	doubtful := s.doubtfulRanks()
	return slices.DeleteFunc(s.selectedRanks(), func(rank experiment.Rank) bool { return doubtful[rank] && !shows(rank) })
}

// selectionCaveat ends the title of a report that leaves ranks or events out.
func (s Subject) selectionCaveat() string {
	if s[0].Selected == nil {
		return s[0].Scope().String()
	}
	return " (ranks selected: " + words.Ranges(s.selectedRanks()) + ")" + s[0].Scope().String()
}

// Narrowing words the selections and filters in force, as the titles of reports do, or is empty.
func (s Subject) Narrowing() string { return strings.TrimSpace(s.selectionCaveat()) }

// ScopeWarnings gives the Misses, if there is a scope.
func (s Subject) ScopeWarnings(ctx context.Context) ([]string, error) {
	if len(s) == 0 || s[0].Scope() == (run.Scope{}) {
		return nil, nil
	}
	return s.Misses(ctx)
}

// Misses names the patterns of the filter that match no function, and says if no event passes.
func (s Subject) Misses(ctx context.Context) (warnings []string, err error) {
	idle := s[0].Unmatched()
	for _, r := range s[1:] {
		here := r.Unmatched()
		idle = slices.DeleteFunc(idle, func(pattern string) bool { return !slices.Contains(here, pattern) })
	}
	for _, pattern := range idle {
		warnings = append(warnings, fmt.Sprintf(`FNAME("%s") matches the whole name of no recorded function`, pattern))
	}
	for _, r := range s {
		if kept, err := run.AnyKept.Of(ctx, r); kept || err != nil {
			return warnings, err
		}
	}
	return append(warnings, "no event passes"+s.selectionCaveat()), nil
}
