// Package variables follows each rank's performance variables, with their communicators added together.
// A reading counts from the end of the call that took it.
package variables

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Summary is what the kept calls read of one variable on one rank.
type Summary struct {
	experiment.Variable
	Rank experiment.Rank
	// Read is set if it had a value at any of them, and Active if it had at the last.
	Read, Active      bool
	Least, Most, Last float64
	// Unplaced is what it gained before its first reading and in gaps.
	Unplaced float64
	// Places is set by Places only. A stack may recur, once for each process that had the rank.
	Places []Place

	// listed is unset if a filter leaves no call that has the variable.
	listed bool
}

// Accumulates reports whether the variable only ever grows.
func (s *Summary) Accumulates() bool {
	return s.Class == "counter" || s.Class == "aggregate" || s.Class == "timer"
}

// Height orders values so that the peak is highest: a low watermark peaks at its least.
func (s *Summary) Height(value float64) float64 {
	if s.Class == "lowwatermark" {
		return -value
	}
	return value
}

// A key identifies a variable across ranks and experiments. The standard makes a name unique
// only within its class. The index tells apart only variables whose name the library withheld.
type key struct {
	rank          experiment.Rank
	name, class   string
	namelessIndex int
}

func keyOf(rank experiment.Rank, v experiment.Variable) key {
	if v.Name == "" {
		return key{rank: rank, class: v.Class, namelessIndex: v.Index}
	}
	return key{rank: rank, name: v.Name, class: v.Class}
}

// Names returns the names of the variables of all the runs, in order.
func Names(runs ...*run.Run) []string {
	names := map[string]bool{}
	for _, r := range runs {
		for _, process := range r.Processes {
			for _, variable := range process.Variables {
				names[variable.Name] = true
			}
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// none is the Stored function that spares a run without variables its replay.
func none[T any](r *run.Run) (_ []T, stored bool) {
	return nil, !slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return len(p.Variables) > 0 })
}

// ByProcess is the analysis behind Summaries.
var ByProcess = &run.Analysis[[]*Summary]{Selective: true, Stored: none[*Summary], Listen: func(r *run.Run) (replay.Listener, run.Finish[[]*Summary]) {
	f := newFollower(r, "", 0)
	return f.listener(), run.Result(f.summaries)
}}

// Summaries returns one for each selected rank and variable of the runs, in order of rank, index and name.
func Summaries(ctx context.Context, runs []*run.Run) ([]*Summary, error) {
	return joined(runs, func(r *run.Run) ([]*Summary, error) { return ByProcess.Of(ctx, r) })
}

// Places is Summaries for the variables of one name, with the places at which they were read.
func Places(ctx context.Context, runs []*run.Run, name string) ([]*Summary, error) {
	return joined(runs, func(r *run.Run) ([]*Summary, error) {
		f := newFollower(r, name, 0)
		if len(f.summaries) == 0 {
			return nil, nil
		}
		return f.summaries, r.Play(ctx, f.listener())
	})
}

// joined has each process continue the summaries of the last that had its rank.
func joined(runs []*run.Run, of func(*run.Run) ([]*Summary, error)) ([]*Summary, error) {
	all := map[key]*Summary{}
	for _, r := range runs {
		own, err := of(r)
		if err != nil {
			return nil, err
		}
		for _, s := range own {
			k := keyOf(s.Rank, s.Variable)
			if earlier := all[k]; earlier != nil {
				s = s.after(earlier)
			}
			all[k] = s
		}
	}
	maps.DeleteFunc(all, func(_ key, s *Summary) bool { return !s.listed })
	return slices.SortedFunc(maps.Values(all), func(a, b *Summary) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Class, b.Class))
	}), nil
}

func (s *Summary) after(earlier *Summary) *Summary {
	both := *s
	both.Unplaced, both.Places, both.listed = earlier.Unplaced+s.Unplaced, slices.Concat(earlier.Places, s.Places), earlier.listed || s.listed
	if !s.Read {
		both.Read, both.Least, both.Most, both.Last = earlier.Read, earlier.Least, earlier.Most, earlier.Last
	} else if earlier.Read {
		both.Least, both.Most = min(earlier.Least, s.Least), max(earlier.Most, s.Most)
	}
	return &both
}
