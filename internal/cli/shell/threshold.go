package shell

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

const failAboveName = "fail-above"

// threshold is the most that the <Total> of a metric may grow. Fractions keep the boundary exact.
type threshold struct {
	metric  metrics.Metric
	percent *big.Rat
}

func diffCommands() []command {
	return []command{
		{name: failAboveName, aliases: []string{"fail_above"}, arguments: []string{"METRIC=PERCENT"}, kind: setting,
			prepare: prepareFailAbove, help: "In diff, exit with 1 if the metric's <Total> grew by more than this"},
	}
}

var thresholdPattern = regexp.MustCompile(`^([^=]+)=\+?(\d+\.?\d*|\.\d+)%?$`)

func prepareFailAbove(args []string) (action, error) {
	match := thresholdPattern.FindStringSubmatch(strings.ReplaceAll(args[0], " ", ""))
	if match == nil {
		return nil, fmt.Errorf("%s takes METRIC=PERCENT, as in mpisend=10, not %q", failAboveName, args[0])
	}
	percent, _ := new(big.Rat).SetString(match[2]) // the pattern admits only decimals
	if spec, err := parseSpec(match[1], metrics.Every()); err == nil && len(spec) == 0 {
		return nil, fmt.Errorf("%s needs a metric, not %q", failAboveName, match[1])
	}
	add, err := withSpec(match[1], func(s *session, spec metrics.Spec) {
		for _, m := range spec.Metrics().Members() {
			s.thresholds = append(slices.Clip(s.thresholds), threshold{m, percent})
		}
	})
	return func(ctx context.Context, s *session) error {
		if !s.comparing {
			return errors.New(failAboveName + " compares two runs: use erprint diff -fail-above METRIC=PERCENT BASE NEW")
		}
		return add(ctx, s)
	}, err
}

// judge returns ErrCheckFailed, with the figures, if any threshold is passed. It gives
// no verdict on a run that has lost data, since the loss could hide growth or feign it.
func (s *session) judge(ctx context.Context) error {
	defer s.warnOfDamage()
	var failures []string
	for _, t := range s.thresholds {
		var values [2]int64
		for i := range values {
			total, err := s.sides[i].Total(ctx, metrics.SetOf(t.metric))
			if err != nil {
				return err
			}
			for _, run := range s.sides[i].Subject {
				if err := checkWhole(run); err != nil {
					return err
				}
			}
			values[i] = total.Get(t.metric)
		}
		allowed := new(big.Rat).Mul(big.NewRat(values[0], 100), t.percent)
		if big.NewRat(values[1]-values[0], 1).Cmp(allowed) > 0 {
			percent, _ := t.percent.Float64()
			failures = append(failures, fmt.Sprintf("%v grew from %s to %s, by more than %g%%",
				t.metric, report.Readable(t.metric, values[0]), report.Readable(t.metric, values[1]), percent))
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%w: %s", ErrCheckFailed, strings.Join(failures, "; "))
	}
	return nil
}

// checkWhole must follow the reading of the run's totals, which may find more damage.
func checkWhole(run *run.Run) error {
	if len(run.Damage()) > 0 {
		return fmt.Errorf("%s cannot judge %s: it is damaged, so its totals may be too low", failAboveName, run.Path)
	}
	if reasons := run.Incomplete(); reasons != nil {
		return fmt.Errorf("%s cannot judge %s: it is incomplete (%s)", failAboveName, run.Path, strings.Join(reasons, "; "))
	}
	return nil
}
