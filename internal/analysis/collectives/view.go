package collectives

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

const (
	missingView = "the view inside collectives is missing: "
	partialView = "the view inside collectives is partial: "
	noReason    = "the recorder has no way into this MPI library"
)

// Obstacle says why the experiment has no view inside collectives, or returns "". It reads no events.
func Obstacle(e *experiment.Experiment) string {
	switch settings := e.Manifest.Settings; {
	case settings.Simulated != nil:
		return ""
	case !settings.Inside:
		return "the messages inside collectives were not recorded; record them with collect --inside"
	}
	reason := ""
	for _, process := range e.Processes {
		if viewOf(process).View != experiment.ViewMissing {
			return ""
		}
		reason = cmp.Or(reason, viewOf(process).Reason)
	}
	return missingView + cmp.Or(reason, noReason)
}

func viewOf(process *experiment.Process) experiment.Inside {
	if process.Inside == nil {
		return experiment.Inside{View: experiment.ViewMissing}
	}
	return *process.Inside
}

// limits returns the recorders' own reasons for views that are not whole.
func limits(e *experiment.Experiment) (reasons []string) {
	processes := map[string]int{}
	for _, process := range e.Processes {
		if viewOf(process).View != experiment.ViewWhole {
			processes[cmp.Or(viewOf(process).Reason, noReason)]++
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(processes)) {
		reasons = append(reasons, fmt.Sprintf("on %d of %d ranks, %s", processes[reason], len(e.Processes), reason))
	}
	return reasons
}

func functionOf(e *experiment.Experiment, stack experiment.StackID) string {
	if leaf := e.Leaf(stack); len(leaf) > 0 {
		return leaf[0].Function
	}
	return experiment.UnknownFunction
}

// silent reports whether the part cannot end without a message to or from its rank, and yet shows none.
func (p *part) silent(e *experiment.Experiment) bool {
	if len(p.ends) > 0 || !p.collective || p.start.Stack == 0 || e.Manifest.Settings.Simulated != nil ||
		p.pattern == experiment.Bystander || p.pattern == experiment.Neighbours {
		return false
	}
	comm := e.Comm(p.comm)
	return len(comm.Members)+len(comm.Remote) > 1 && (p.bytes > 0 || strings.HasSuffix(functionOf(e, p.start.Stack), "arrier"))
}

// A verdict is what the events say of the view.
type verdict struct {
	// bypassed says so if collectives communicated and not one of their messages was seen.
	bypassed string
	gaps     []string
}

// judged rides along with every analysis of this package. The simulated runtime hides nothing.
var judged = &run.Analysis[verdict]{
	Stored: func(r *run.Run) (verdict, bool) { return verdict{}, r.Manifest.Settings.Simulated != nil },
	Listen: func(r *run.Run) (replay.Listener, run.Finish[verdict]) {
		j := newJudge(r.Experiment)
		return eachPart(r, nil, j.add), func(context.Context) (verdict, error) { return j.verdict(), nil }
	},
}

// A judge counts parts, by the stack that starts them. Unseen are the silent ones that completed.
type judge struct {
	*experiment.Experiment
	stacks []struct{ parts, silent, unseen atomic.Int64 }
	seen   atomic.Bool
}

func newJudge(e *experiment.Experiment) *judge {
	return &judge{Experiment: e, stacks: make([]struct{ parts, silent, unseen atomic.Int64 }, e.StackCount())}
}

func (j *judge) add(p *part) {
	tally := &j.stacks[p.start.Stack]
	tally.parts.Add(1)
	if len(p.ends) > 0 && !j.seen.Load() {
		j.seen.Store(true)
	} else if p.silent(j.Experiment) {
		if tally.silent.Add(1); p.completed {
			tally.unseen.Add(1)
		}
	}
}

func (j *judge) verdict() (v verdict) {
	parts, unseen := map[string]int64{}, map[string]int64{}
	for stack := range j.stacks {
		tally, function := &j.stacks[stack], functionOf(j.Experiment, experiment.StackID(stack))
		if tally.parts.Load() > 0 {
			parts[function] += tally.parts.Load()
		}
		if tally.silent.Load() > 0 {
			unseen[function] += tally.unseen.Load()
		}
	}
	silent, gaps := slices.Sorted(maps.Keys(unseen)), limits(j.Experiment)
	if len(silent) > 0 && !j.seen.Load() {
		what := missingView + "no message was seen in " + strings.Join(silent, ", ") + ", whose traffic bypassed the recorder"
		v.bypassed = strings.Join(append([]string{what}, gaps...), "; ")
	}
	var shares []string
	for _, function := range silent {
		if unseen[function] > 0 {
			shares = append(shares, fmt.Sprintf("%d of %d calls of %s", unseen[function], parts[function], function))
		}
	}
	if shares != nil {
		gaps = append(gaps, "no message was seen in "+strings.Join(shares, ", ")+", so their counts are too low")
	}
	for _, gap := range gaps {
		v.gaps = append(v.gaps, partialView+gap)
	}
	return v
}

// NoteGaps notes in the run what a partial view leaves out. After another analysis of this package, it needs no replay.
func NoteGaps(ctx context.Context, r *run.Run) error {
	v, err := judged.Of(ctx, r)
	for _, gap := range v.gaps {
		r.Note(gap)
	}
	return err
}

// probed keeps what Bypassed had to find out for itself.
var probed = new(run.Analysis[string])

// Bypassed says so if collectives communicated and not one of their messages was seen, or returns "".
// Unless a replay has told already, it reads as far as the first such message, once for a run.
func Bypassed(r *run.Run) string {
	// A share of the ranks cannot show that no other saw a message.
	if v, known := judged.Known(r); known && r.Only == nil || r.Manifest.Settings.Simulated != nil {
		return v.bypassed
	}
	reason, known := probed.Known(r)
	if !known {
		whole, j := run.New(r.Experiment), newJudge(r.Experiment)
		// Only a context or a listener can make a play fail.
		_ = whole.Play(context.Background(), eachPart(whole, func(*replay.Rank) bool { return !j.seen.Load() }, j.add))
		reason = j.verdict().bypassed
		probed.Give(r, reason)
	}
	return reason
}
