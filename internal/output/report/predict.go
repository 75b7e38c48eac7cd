package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Model prepares to predict the runs in a scenario, and returns that with its functions' full names.
func (s Subject) Model(ctx context.Context, scenario whatif.Scenario) (*whatif.Model, whatif.Scenario, error) {
	if err := s.checkPredictable(len(scenario.Code) > 0); err != nil {
		return nil, scenario, err
	}
	scenario, err := scenario.Renamed(func(name string) (string, error) {
		tree, err := s.ListedTree(ctx, NamingMetrics(s), ByFunction)
		if err != nil {
			return "", err
		}
		full, err := tree.Find(name, 0)
		if ambiguous, ok := errors.AsType[*profile.AmbiguousError](err); ok {
			ambiguous.Problem = fmt.Sprintf("ambiguous function %q; give a full name", name) // A change has no place for a number.
		}
		return full, err
	})
	if err != nil {
		return nil, scenario, err
	}
	m, err := whatif.NewModel(ctx, s, scenario.Functions())
	if err != nil {
		return nil, scenario, err
	}
	for _, e := range m.Evidence {
		if e.Samples == 0 && strings.HasPrefix(e.Function, "MPI_") {
			return nil, scenario, fmt.Errorf("%s has no time outside MPI to change; assume another latency or bandwidth", e.Function)
		}
	}
	if m.Measured <= 0 {
		err = errors.New("a prediction needs some recorded time between MPI_Init and MPI_Finalize, and there is none")
	}
	return m, scenario, err
}

// NamingMetrics are those by whose stacks a scenario's functions are found.
func NamingMetrics(s Subject) metrics.Set {
	return metrics.SetOf(metrics.TotalCPU, metrics.Total, metrics.MPICalls) & s.Available()
}

func (s Subject) checkPredictable(code bool) error {
	if code {
		return s.Check(metrics.SetOf(metrics.MPIWait, metrics.TotalCPU))
	}
	return s.Check(metrics.SetOf(metrics.MPIWait))
}

// Predict gives the run length in a scenario. Its limits are notes in prose, and otherwise warnings.
func Predict(ctx context.Context, subject Subject, scenario whatif.Scenario, prose bool) (_ *table.Table, warnings []string, _ error) {
	m, scenario, err := subject.Model(ctx, scenario)
	if err != nil {
		return nil, nil, err
	}
	p, err := m.Predict(ctx, scenario)
	if err != nil {
		return nil, nil, err
	}
	t := &table.Table{Title: "Run length, assuming " + scenario.String() + subject.timesCaveat()}
	limits := subject.limits(m)
	for _, e := range m.Evidence {
		if 100*e.Aside > e.Time && slices.Contains(scenario.Code, whatif.Change{Function: e.Function}) {
			limits = append(limits, fmt.Sprintf("Only the ranks' main threads are balanced. %s takes %s on others, which stays as it is.", e.Function, words.Duration(e.Aside)))
		}
	}
	var speedup any
	if p.Length > 0 {
		speedup = float64(m.Measured) / float64(p.Length)
	}
	if !prose {
		t.Columns = []table.Column{nameColumn, {Key: "value", Kind: table.Fraction}}
		t.Rows = [][]any{{"measured", m.Measured.Seconds()}, {"predicted", p.Length.Seconds()}, {"speedup", speedup},
			{"predicted_low", p.Low.Seconds()}, {"predicted_high", p.High.Seconds()}}
		for i, share := range whatif.Slowdowns {
			if p.Tolerated[i] > 0 {
				t.Add(fmt.Sprintf("latency_for_%g_percent", 100*share), p.Tolerated[i].Seconds())
			}
		}
		return t, limits, nil
	}
	t.Columns = []table.Column{nameColumn, {Key: "value", Title: "Value"}}
	t.Add("measured", words.Duration(m.Measured))
	if t.Add("predicted", words.Duration(p.Length)); 200*(p.High-p.Low) > p.Length {
		t.Rows[1][1] = fmt.Sprintf("%s (%s to %s, by the chance of sampling)", words.Duration(p.Length), words.Duration(p.Low), words.Duration(p.High))
	}
	if speedup != nil {
		t.Add("speedup", fmt.Sprintf("%.3f", speedup))
	}
	for _, e := range m.Evidence {
		t.Notes = append(t.Notes, fmt.Sprintf("%s takes %s outside MPI on all ranks, by %s.", e.Function, words.Duration(e.Time), counted(e.Samples, "sample")))
	}
	t.Notes = slices.Concat(t.Notes, []string{toleranceText(p)}, subject.networks(), limits)
	return t, nil, nil
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func toleranceText(p whatif.Prediction) string {
	var parts []string
	for i, share := range whatif.Slowdowns {
		if p.Tolerated[i] > 0 {
			parts = append(parts, fmt.Sprintf("by %g%% at %s", 100*share, words.Duration(p.Tolerated[i])))
		}
	}
	if parts == nil {
		return "Added latency does not slow the run."
	}
	return "Added latency slows the run " + strings.Join(parts, ", and ") + " a message."
}

// networks words the fitted networks. A stated one is in the title.
func (s Subject) networks() (lines []string) {
	for _, r := range s {
		script, _ := whatif.Recorded.Known(r)
		n, bandwidth := script.Network, "unknown, for lack of large messages"
		if n.Bandwidth > 0 {
			bandwidth = notation.Bandwidth(n.Bandwidth)
		}
		switch {
		case n.Stated:
		case n.Fitted == 0:
			lines = append(lines, s.about(r.Path, "No receiver waited for a message, so the network cannot be fitted: an assumed latency or bandwidth adds to the recorded times."))
		default:
			lines = append(lines, s.about(r.Path, fmt.Sprintf("The recorded network, fitted to %s: latency %s, bandwidth %s, eager up to %s.",
				counted(n.Fitted, "message"), words.Duration(n.Latency), bandwidth, words.Bytes(n.EagerLimit))))
		}
	}
	return lines
}

// about says which run a line is about, if there are several.
func (s Subject) about(path, line string) string {
	if len(s) > 1 {
		return path + ": " + line
	}
	return line
}

// limits says what makes a prediction less sure.
func (s Subject) limits(m *whatif.Model) (lines []string) {
	const sharing = 0.05
	for _, r := range s {
		script, _ := whatif.Recorded.Known(r)
		add := func(holds bool, format string, args ...any) {
			if holds {
				lines = append(lines, s.about(r.Path, fmt.Sprintf(format, args...)))
			}
		}
		add(script.Wildcards > 0, "Wildcard receives, and calls that wait for any request, keep their recorded partners (%s). A changed run may choose others.",
			humanize.Comma(script.Wildcards))
		add(script.Spins > 0, "Polling loops that only wait are taken to last until their message comes (%s).", humanize.Comma(script.Spins))
		add(script.Polls > 0, "Polling loops that work between polls keep that work, and then wait (%s, for %s on all ranks). If the work only fills the wait, a change may gain far more.",
			humanize.Comma(script.Polls), words.Duration(script.Polling))
		unseen := r.UnseenWaits()
		add(unseen != "", "Some waits keep their recorded length whatever changes, since %s.", unseen)
		add(float64(script.WaitCPU) > sharing*float64(script.Sampled), "Threads share cores: for %.0f%% of their time they had none. The prediction keeps that, though a change would shift it.",
			100*float64(script.WaitCPU)/float64(script.Sampled))
		add(slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return len(p.Pauses) > 0 }),
			"Recording was paused. What ran in the pauses is neither counted nor changed.")
		add(r.Incomplete() != nil || len(r.Damage()) > 0 || r.Unpaired > 0, "The run is incomplete, or some operations do not pair. The prediction covers what was recorded, and misses waits for the rest.")
	}
	if m.Forced > 0 {
		lines = append(lines, fmt.Sprintf("For %s, what was needed could not be found, so the recorded length stands.", counted(m.Forced, "call")))
	}
	return lines
}

// Gains lists the run length that changes to each function would save.
func Gains(ctx context.Context, subject Subject, limit int, prose bool) (_ *table.Table, warnings []string, _ error) {
	if err := subject.checkPredictable(true); err != nil {
		return nil, nil, err
	}
	m, gains, err := whatif.Gains(ctx, subject)
	if err != nil {
		return nil, nil, err
	}
	t := &table.Table{
		Title: "Run length saved, of " + words.Duration(m.Measured) + subject.timesCaveat(),
		Columns: []table.Column{
			{Key: "twice_as_fast", Title: "Twice as fast", Kind: table.Duration}, {Key: "balanced", Title: "Balanced", Kind: table.Duration},
			{Title: "Samples", Kind: table.Count}, nameColumn,
		},
	}
	if limit > 0 {
		gains = gains[:min(limit, len(gains))]
	}
	for _, g := range gains {
		t.Add(int64(g.TwiceAsFast), int64(g.Balanced), g.Samples, g.Function)
	}
	if prose {
		if t.Notes = subject.limits(m); len(gains) == 0 {
			t.Notes = slices.Insert(t.Notes, 0, "The samples outside MPI show no named function that is less than the whole program.")
		}
		return t, nil, nil
	}
	// Scripts get the name first, which a terminal needs last, to cut it.
	t.Columns = slices.Insert(t.Columns[:2], 0, nameColumn)
	for i, row := range t.Rows {
		t.Rows[i] = []any{row[3], row[0], row[1]}
	}
	return t, subject.limits(m), nil
}

// IdealLength returns the runs' length on an ideal network.
func (s Subject) IdealLength(ctx context.Context) (sum time.Duration, _ error) {
	for _, r := range s {
		length, err := whatif.Ideal.Of(ctx, r)
		if err != nil {
			return 0, err
		}
		sum += length
	}
	return sum, nil
}
