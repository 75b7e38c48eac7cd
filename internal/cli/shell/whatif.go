package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func whatIfCommands() []command {
	return []command{
		{name: "assume", release: 1, arguments: []string{"CHANGES"}, kind: setting, prepare: prepareAssume,
			help: "State changes to predict, as in latency=+100us,speedup:solve=2,balance:forces; none clears them"},
		{name: "predict", release: 1, kind: output, needs: predicting, reach: wholeRun, prepare: always(printPrediction),
			help: "Give the run length under the assumed changes"},
		{name: "gains", release: 1, kind: output, needs: needing(whatif.Needs(true)...), reach: wholeRun, prepare: always(printGains),
			help: "List the run length saved if each function were twice as fast, or balanced"},
		{name: "save", release: 1, arguments: []string{"NAME.er"}, kind: output, needs: predicting, reach: wholeRun, prepare: prepareSave,
			help: "Write the predicted run as an experiment"},
	}
}

func predicting(s *session) []run.Need {
	if len(s.assumed.Code) == 0 {
		return whatif.Needs(false)
	}
	return append(whatif.Needs(true), totals.Needs(report.NamingMetrics(s.subject))...)
}

func prepareAssume(args []string) (action, error) {
	_, err := whatif.Scenario{}.With(args[0])
	return func(_ context.Context, s *session) (err error) {
		s.assumed, err = s.assumed.With(args[0])
		return err
	}, err
}

func printPrediction(ctx context.Context, s *session) error {
	return s.printWarned(report.Predict(ctx, s.subject, s.assumed, s.mode == table.TextMode))
}

func printGains(ctx context.Context, s *session) error {
	if s.assumed.Changes() {
		s.warn("gains ignores what is assumed; save the predicted run, and ask for the gains of that")
	}
	return s.printWarned(report.Gains(ctx, s.subject, s.layout.Limit, s.mode == table.TextMode))
}

func prepareSave(args []string) (action, error) {
	path := strings.TrimRight(args[0], "/")
	if !strings.HasSuffix(path, ".er") {
		return nil, fmt.Errorf("an experiment's name ends in .er, and %q does not", args[0])
	}
	return func(ctx context.Context, s *session) error {
		if len(s.subject) != 1 {
			return errors.New("save takes one experiment at a time")
		}
		m, scenario, err := s.subject.Model(ctx, s.assumed)
		if err != nil {
			return err
		}
		if err := m.Save(ctx, scenario, path); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and an experiment is never overwritten", path)
		} else if err != nil {
			return fmt.Errorf("cannot save %s: %w", path, err)
		}
		s.sink.stopProgress()
		_, err = fmt.Fprintln(s.Err, table.Printable(fmt.Sprintf("erprint: saved %s; compare it with: erprint diff %s", path, words.Shell(s.subject[0].Path, path))))
		return err
	}, nil
}
