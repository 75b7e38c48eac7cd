package shell

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const (
	failAboveName = "fail-above"
	failBelowName = "fail-below"
)

// gate is a limit that decides the exit status. It is judged after the reports.
type gate struct {
	command, quantity string
	reach             reach
	needs             func(*session) []run.Need
	judge             func(context.Context, *session) ([]report.Judgement, error)
	// scope and ranks are the choices that were in force where it was given.
	scope run.Scope
	ranks run.Selection
}

func gateCommands() []command {
	return []command{
		{name: failAboveName, aliases: []string{"fail_above"}, arguments: []string{"METRIC=PERCENT"}, kind: setting,
			prepare: prepareFailAbove, help: "In diff, exit with 1 if the metric's <Total>, or the run length as elapsed, grew by more than this"},
		{name: failBelowName, aliases: []string{"fail_below"}, release: 1, arguments: []string{"EFFICIENCY=VALUE"}, kind: setting,
			prepare: prepareFailBelow, help: "Exit with 1 if an efficiency is below this, from 0 to 1; in diff, that of NEW"},
	}
}

func isGate(t step) bool { return t.name == failAboveName || t.name == failBelowName }

func (s *session) addGate(g gate) {
	g.scope, g.ranks = s.scope, s.ranks
	s.gates = append(slices.Clip(s.gates), g)
}

var limitPattern = regexp.MustCompile(`^([^=]+)=([-+]?(?:\d+\.?\d*|\.\d+))(%?)$`)

// parseLimit reads NAME=NUMBER, with or without a percent sign. The number is nil if the text is not that.
func parseLimit(text string) (name string, number *big.Rat, isPercent bool) {
	match := limitPattern.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		return "", nil, false
	}
	number, _ = new(big.Rat).SetString(match[2]) // the pattern admits only decimals
	return match[1], number, match[3] != ""
}

func prepareFailAbove(args []string) (action, error) {
	name, percent, _ := parseLimit(args[0])
	if percent == nil || percent.Sign() < 0 {
		return nil, fmt.Errorf("%s takes METRIC=PERCENT, with 0 or more, as in mpisend=10 or elapsed=5, not %q", failAboveName, args[0])
	}
	add, err := prepareGrowth(name, percent)
	return func(ctx context.Context, s *session) error {
		if !s.comparing {
			return errors.New(failAboveName + " compares two runs: use erprint diff -fail-above METRIC=PERCENT BASE NEW")
		}
		return add(ctx, s)
	}, err
}

func prepareGrowth(name string, percent *big.Rat) (action, error) {
	lower := strings.ToLower(name)
	switch spec, err := parseSpec(name, metrics.Every()); {
	case lower == report.ElapsedName:
		return func(_ context.Context, s *session) error {
			s.addGate(elapsedGate(percent))
			return nil
		}, nil
	case err == nil && len(spec) == 0:
		return nil, fmt.Errorf("%s needs a metric, not %q", failAboveName, name)
	case slices.Contains(report.EfficiencyNames(), lower):
		return nil, fmt.Errorf("%s is an efficiency, and no metric: use -%s %[1]s=VALUE", lower, failBelowName)
	case err != nil && notation.Nearest(lower, []string{report.ElapsedName}) != "":
		return nil, fmt.Errorf("unknown metric %q; did you mean %s?", name, report.ElapsedName)
	}
	return withSpec(name, func(s *session, spec metrics.Spec) {
		for _, m := range spec.Metrics().Members() {
			s.addGate(totalGate(m, percent))
		}
	})
}

func elapsedGate(percent *big.Rat) gate {
	return gate{command: failAboveName, quantity: report.ElapsedName, reach: spanOnly, needs: needing(efficiency.Selected),
		judge: func(ctx context.Context, s *session) ([]report.Judgement, error) {
			j, err := report.JudgeElapsed(ctx, s.sides[0], s.sides[1], percent)
			return []report.Judgement{j}, err
		}}
}

func totalGate(m metrics.Metric, percent *big.Rat) gate {
	return gate{command: failAboveName, quantity: m.String(), needs: needing(totals.Needs(metrics.SetOf(m))...),
		judge: func(ctx context.Context, s *session) ([]report.Judgement, error) {
			j, err := report.JudgeTotal(ctx, s.sides[0], s.sides[1], m, percent)
			return []report.Judgement{j}, err
		}}
}

func prepareFailBelow(args []string) (action, error) {
	given, value, isPercent := parseLimit(args[0])
	if value == nil {
		return nil, fmt.Errorf("%s takes EFFICIENCY=VALUE, as in load_balance=0.8, not %q", failBelowName, args[0])
	}
	name, names := strings.ToLower(given), report.EfficiencyNames()
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("unknown efficiency %q; %s", given, suggest(name, names, "the efficiencies are "+strings.Join(names, ", ")))
	}
	if isPercent {
		value.Quo(value, big.NewRat(100, 1))
	}
	least, _ := value.Float64()
	if least < 0 || least > 1 {
		return nil, fmt.Errorf("%s takes a value from 0 to 1, as in %s=0.8 or 80%%, not %q", failBelowName, name, args[0])
	}
	return func(_ context.Context, s *session) error {
		s.addGate(gate{command: failBelowName, quantity: name, reach: spanOnly,
			needs: func(s *session) []run.Need { return report.EfficiencyNeeds(s.scope) },
			judge: func(ctx context.Context, s *session) ([]report.Judgement, error) {
				return s.judgeFloor(ctx, name, least)
			}})
		return nil
	}, nil
}

// judgeFloor judges what -efficiency would show, except that a group stands for repeated runs.
func (s *session) judgeFloor(ctx context.Context, name string, least float64) (all []report.Judgement, _ error) {
	sides, repeated := s.sides, true
	if s.comparing {
		sides = sides[1:]
	} else if len(sides) > 1 && !s.sideBySide() {
		sides, repeated = []report.Side{{Name: "all experiments", Subject: s.subject}}, false
	}
	for _, side := range sides {
		j, err := report.JudgeEfficiency(ctx, side, repeated, name, least)
		if err != nil {
			return nil, err
		}
		all = append(all, j)
	}
	return all, nil
}

// withJudging adds a step that judges the gates, if there are any, after the last report or gate.
func withJudging(steps []step) []step {
	if !slices.ContainsFunc(steps, isGate) {
		return steps
	}
	end := len(steps)
	for steps[end-1].kind == setting && !isGate(steps[end-1]) {
		end--
	}
	judging := step{command: command{kind: output, compare: keptApart, needs: gatesNeeds}, do: judgeGates}
	return slices.Concat(steps[:end], []step{judging}, steps[end:])
}

func gatesNeeds(s *session) (needs []run.Need) {
	for _, g := range s.gates {
		needs = append(needs, g.needs(s)...)
	}
	return needs
}

// judgeGates gives each gate a line on standard error. That of the last failure is its ErrCheckFailed.
func judgeGates(ctx context.Context, s *session) (failure error) {
	gates := s.gates
	s.gates = nil // The prompt judges each gate once.
	var all []report.Judgement
	for _, g := range gates {
		judgements, err := s.judge(ctx, g)
		if lost, ok := errors.AsType[*report.LostDataError](err); ok {
			return fmt.Errorf("%s cannot judge %w", g.command, lost)
		} else if err != nil {
			return fmt.Errorf("%s cannot judge %s: %w", g.command, g.quantity, err)
		}
		all = append(all, judgements...)
	}
	s.sink.stopProgress()
	s.warnOfDamage()
	for _, j := range all {
		if !j.Failed {
			s.Log.Info("check passed: " + table.Printable(j.Text))
			continue
		}
		if failure != nil {
			s.Log.Error(Explain(failure))
		}
		failure = fmt.Errorf("%w: %s", ErrCheckFailed, j.Text)
	}
	return failure
}

func (s *session) judge(ctx context.Context, g gate) ([]report.Judgement, error) {
	if err := s.checkMatches(ctx); err != nil {
		return nil, err
	}
	s.warnOfIgnored(command{name: g.command + " " + g.quantity, reach: g.reach})
	if g.scope.Filter != nil && g.scope.Filter != s.scope.Filter || g.scope.Threads != nil && g.scope.Threads != s.scope.Threads ||
		g.scope.From+g.scope.Until != 0 && (g.scope.From != s.scope.From || g.scope.Until != s.scope.Until) ||
		g.ranks != nil && !slices.Equal(g.ranks, s.ranks) {
		s.warn("all gates are judged under the last filter and selections; run erprint once for each")
	}
	return g.judge(ctx, s)
}

// checkMatches refuses choices that match nothing, since a gate would then pass whatever the program did.
// To match on one side of a diff is enough: the code may be new, or gone.
func (s *session) checkMatches(ctx context.Context) error {
	if s.subject.Narrowing() == "" {
		return nil
	}
	misses, err := s.subject.Misses(ctx)
	if err != nil {
		return err
	} else if len(misses) > 0 {
		return errors.New(misses[0])
	}
	for _, side := range s.sides {
		if misses, err = side.Misses(ctx); err != nil {
			return err
		}
		for _, miss := range misses {
			s.warn(side.Name + ": " + miss)
		}
	}
	return nil
}
