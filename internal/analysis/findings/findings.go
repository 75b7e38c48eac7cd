// Package findings says what to change in a run, and what that would gain.
//
// A ledger holds all the time that the run lost, by kind and place. Each rule looks at what is still open there, and
// claims what its cause explains, so no second is told twice and what remains is known. Causes outside the code come
// first, since a rank without a core makes every function look guilty. One prediction then prices all the fixes.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/openmp"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/status"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

// rules are in the order in which they claim.
var rules = []func(*examination){
	(*examination).shortOfCores, (*examination).output, (*examination).locks, (*examination).sleeps,
	(*examination).idleThreads, (*examination).polling, (*examination).serialSections, (*examination).unevenWork,
	(*examination).lateReceivers, (*examination).transfers, (*examination).turns,
}

// Shares of the ranks' time below which nothing is reported. A steady cause counts from notable.
// What noise or ordinary communication can also produce counts from large.
const (
	notable = 0.05
	large   = 0.10
)

const mostOfAKind = 3

// Finding is one cause of lost time, or a verdict on the whole run.
type Finding struct {
	Kind string
	// Stake is the lost time that it explains, summed over ranks.
	Stake time.Duration
	// Subject is the function to change, as reports spell it, if there is one.
	Subject      string
	Text, Advice string
	// Evidence is sentences. The last gives the Gain, if there is one.
	Evidence []string
	// Gain is the run length that following the Advice saves, or saves AtMost.
	Gain   time.Duration
	AtMost bool
	// Commands are the erprint commands that show more.
	Commands string
	// Moment is a typical instance, or nil.
	Moment *Moment

	// price sets the Gain from what the trials save.
	trials []whatif.Trial
	price  func(f *Finding, saved []time.Duration)
}

// Moment is a stretch of one rank's time.
type Moment struct {
	Rank experiment.Rank
	experiment.Span
}

// Compare ranks findings: a job's end first, and then the largest gain.
func Compare(a, b Finding) int {
	rank := func(f Finding) time.Duration {
		if f.Kind == stoppedKind {
			return 1 << 62
		}
		return f.Gain
	}
	return cmp.Compare(rank(b), rank(a))
}

type examination struct {
	*run.Run
	*code
	*uses
	ledger
	history *waits.History
	onPath  map[waits.Place]time.Duration
	loads   []efficiency.Load
	// length is the run's, and rankTime that times its ranks.
	length, rankTime time.Duration
	// suspects are the functions that hold the delay that is left, once a rule has asked.
	suspects []*suspect
	found    []Finding
}

// Needs are what Of listens for.
var Needs = []run.Need{waits.Recorded, used, efficiency.Selected, openmp.Times, whatif.Recorded, efficiency.Whole, status.Ends}

// Of returns the findings for the scope's span of time, in the run's view of names and objects.
func Of(ctx context.Context, r *run.Run) ([]Finding, error) {
	x, err := newExamination(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := x.stopped(ctx); err != nil {
		return nil, err
	}
	if x.startUp(); x.tooShort() {
		return x.found, nil
	}
	for _, rule := range rules {
		rule(x)
	}
	x.verdict()
	if err := x.priceAll(ctx); err != nil {
		return nil, err
	}
	slices.SortStableFunc(x.found, Compare)
	return x.found, nil
}

func newExamination(ctx context.Context, r *run.Run) (*examination, error) {
	if err := r.Prepare(ctx, Needs...); err != nil {
		return nil, err
	}
	x := &examination{Run: r, code: newCode(r)}
	x.history, _ = waits.Recorded.Known(r)
	x.uses, _ = used.Known(r)
	x.loads, _ = efficiency.Selected.Known(r)
	for _, load := range x.loads {
		x.length, x.rankTime = x.length+load.Length, x.rankTime+time.Duration(len(load.Useful))*load.Length
	}
	blames, err := waits.SelectedBlames.Of(ctx, r)
	if err != nil {
		return nil, err
	}
	x.openLedger(blames)
	x.onPath, err = waits.SelectedPath.Of(ctx, r)
	return x, err
}

func (x *examination) priceAll(ctx context.Context) error {
	var trials []whatif.Trial
	for _, f := range x.found {
		trials = append(trials, f.trials...)
	}
	saved, err := whatif.Try(ctx, x.Run, trials)
	if err != nil {
		return err
	}
	for i := range x.found {
		f := &x.found[i]
		if f.price != nil {
			f.price(f, saved[:len(f.trials)])
		}
		saved, f.trials, f.price = saved[len(f.trials):], nil, nil
		if strings.HasPrefix(f.Subject, unnamedPrefix) {
			f.Evidence = append(f.Evidence, "The function has only an address, since its file has no names: "+howToGetNames)
		}
		if f.Gain = min(f.Gain, x.length); f.Gain > 0 {
			f.Evidence = append(f.Evidence, fmt.Sprintf("Fixing it saves %s, %.0f%% of the run.", f.GainText(), percent(f.Gain, x.length)))
		}
	}
	return nil
}

// GainText words the Gain, or is empty if there is none.
func (f *Finding) GainText() string {
	switch {
	case f.Gain <= 0:
		return ""
	case f.AtMost:
		return "at most " + words.Duration(f.Gain)
	}
	return "about " + words.Duration(f.Gain)
}

// report adds a finding, which claims some losses.
func (x *examination) report(f Finding, explained losses) {
	f.Stake += explained.sum()
	f.Evidence = slices.DeleteFunc(f.Evidence, func(sentence string) bool { return sentence == "" })
	f.Moment = x.typicalMoment(explained)
	explained.claim()
	x.found = append(x.found, f)
}

func (x *examination) reaches(d time.Duration, share float64) bool {
	return d > 0 && float64(d) >= share*float64(x.rankTime)
}

// isMeasurable reports whether some sampled time is more than a few chance samples.
func (x *examination) isMeasurable(d time.Duration) bool {
	const fewest = 8
	return d > 0 && (d >= fewest*x.Manifest.Settings.Interval || x.Manifest.Settings.Simulated != nil)
}

// perRank turns time that is summed over ranks into run length.
func (x *examination) perRank(d time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(x.length) / float64(x.rankTime))
}

// pathTime returns the time on the critical path at some stacks. Removing them can save no more.
func (x *examination) pathTime(chosen func(experiment.StackID) bool) (sum time.Duration) {
	for place, length := range x.onPath {
		if chosen(place.Stack) {
			sum += length
		}
	}
	return sum
}
