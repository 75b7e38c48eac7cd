package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/output/page"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

func scalingCommands() []command {
	return []command{
		{name: "scaling", release: 1, arguments: []string{"strong|weak"}, kind: output, compare: keptApart, needs: beforePage(needing(scaling.Needs...)), reach: wholeRun,
			prepare: scaled(listScaling), help: "Give the speed-up and efficiencies of runs on different numbers of cores"},
		{name: "scaling_loss", release: 1, arguments: []string{"strong|weak"}, kind: output, compare: keptApart, needs: beforePage(lossNeeds), reach: wholeRun,
			prepare: scaled(listScalingLoss), help: "List the functions that do not scale, from the smallest run to the largest"},
	}
}

// beforePage tells the trial session in which needs are foreseen that a page will be of scaling, and so need far less.
func beforePage(needs func(*session) []run.Need) func(*session) []run.Need {
	return func(trial *session) []run.Need {
		trial.scaling = scaling.Strong
		return needs(trial)
	}
}

func lossNeeds(s *session) []run.Need {
	return append(totals.Needs(scaling.TimeMetrics(s.subject)), scaling.Needs...)
}

func scaled(build tabulator) func([]string) (action, error) {
	return func(args []string) (action, error) {
		kind := scaling.Kind(strings.ToLower(args[0]))
		if kind != scaling.Strong && kind != scaling.Weak {
			return nil, fmt.Errorf("scaling is strong, for the same work, or weak, for the same work a core; not %q", args[0])
		}
		return func(ctx context.Context, s *session) error {
			s.scaling = kind
			s.widen()
			t, err := build(ctx, s)
			if err != nil {
				s.scaling = ""
			}
			return s.printWarned(t, nil, err)
		}, nil
	}
}

// widen sets filters and selections aside for one report, since part of a run does not compare with all its cores.
func (s *session) widen() { s.subject.Narrow(nil, run.Scope{}, s.frames) }

func listScaling(ctx context.Context, s *session) (*table.Table, error) {
	return report.Scaling(ctx, s.subject, s.scaling)
}

func listScalingLoss(ctx context.Context, s *session) (*table.Table, error) {
	return report.ScalingLoss(ctx, s.subject, s.scaling, s.layout.Limit)
}

// writeScalingPage draws the kind of scaling that was last asked for. The page after it is the usual one again.
func (s *session) writeScalingPage(ctx context.Context, w io.Writer) (err error) {
	const usualRows = 21
	p := page.Scaling{Kind: s.scaling}
	s.scaling = ""
	s.widen()
	if p.Points, err = s.subject.ScalingPoints(ctx, p.Kind); err != nil {
		return err
	}
	if p.Runs, err = report.Scaling(ctx, s.subject, p.Kind); err != nil {
		return err
	}
	// Runs without samples still have their speed-ups.
	if lacking := s.subject.Check(scaling.TimeMetrics(s.subject) & metrics.Sampled()); lacking != nil {
		s.warn("the page lists no functions: " + lacking.Error())
	} else if p.Losses, err = report.ScalingLoss(ctx, s.subject, p.Kind, cmp.Or(s.layout.Limit, usualRows)); err != nil {
		return err
	}
	s.warnOfDamage()
	s.warnOfUnnamed()
	p.Warnings = slices.Sorted(maps.Keys(s.warned))
	return p.Write(w)
}
