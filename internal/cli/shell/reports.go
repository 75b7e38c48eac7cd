package shell

import (
	"context"
	"fmt"
	"strconv"

	"github.com/waitall/waitall/internal/analysis/status"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

func reportCommands() []command {
	return []command{
		{name: "functions", kind: output, needs: listed, compare: joinedList, diffs: true, prepare: always(printFunctions),
			help: "List functions with the chosen metrics; in diff, their changes"},
		{name: "lines", kind: output, needs: listed, compare: joinedList, diffs: true, prepare: always(printLines),
			help: "List source lines likewise"},
		{name: "objects", kind: output, needs: listed, compare: joinedList, diffs: true, prepare: always(printObjects),
			help: "List executables and libraries likewise"},
		{name: "ranks", kind: output, needs: chosen, prepare: laidOut(report.Ranks),
			help: "List each rank's total of the chosen metrics"},
		summaryCommand(),
		{name: "header", numbered: true, kind: output, compare: keptApart, prepare: prepareHeader,
			help: "Say what was run, and how it was recorded"},
		{name: "status", kind: output, reach: wholeRun, compare: keptApart, needs: needing(status.Ends), prepare: always(printStatus),
			help: "Say where each rank is, or was when it died; works on a running job"},
		{name: "metric_list", kind: output, compare: keptApart, prepare: always(printMetricList),
			help: "List the metrics that the experiments can give"},
		{name: "events", kind: output, reach: wholeRun, compare: keptApart, prepare: always(printEvents),
			help: "Print every record as a line of text"},
	}
}

func printFunctions(ctx context.Context, s *session) error { return s.list(ctx, report.ByFunction) }

// defaultReport is what settings alone lead to.
func defaultReport() step {
	return step{command: command{name: "functions", kind: output, needs: listed, compare: joinedList, diffs: true}, do: printFunctions}
}

func printLines(ctx context.Context, s *session) error { return s.list(ctx, report.ByLine) }

func printObjects(ctx context.Context, s *session) error { return s.list(ctx, report.ByObject) }

func (s *session) list(ctx context.Context, by report.Grouping) error {
	if s.subject.Available() == 0 {
		return s.subject.Check(metrics.Every())
	}
	var (
		t   *table.Table
		err error
	)
	layout := s.layout
	if s.divert != nil {
		layout.Facts = nil // Rows of two builds must match, whatever their addresses.
	}
	layout.HideZeros = s.mode == table.TextMode // A program may look a function up to see its 0.
	if s.comparing {
		t, err = report.Diff(ctx, s.sides[0], s.sides[1], by, layout)
	} else {
		t, err = report.List(ctx, s.subject, by, layout)
	}
	if err != nil {
		return err
	}
	return s.print(t)
}

func printHeader(_ context.Context, s *session) error { return s.print(report.Header(s.subject)) }

func prepareHeader(args []string) (action, error) {
	if len(args) == 0 {
		return printHeader, nil
	}
	return func(_ context.Context, s *session) error {
		id, err := strconv.Atoi(args[0])
		if err != nil || id < 1 || id > len(s.subject) {
			return fmt.Errorf("there is no experiment %s: experiment_list shows 1 to %d", args[0], len(s.subject))
		}
		return s.print(report.Header(s.subject[id-1 : id]))
	}, nil
}

func printStatus(ctx context.Context, s *session) error {
	grouped := s.mode == table.TextMode
	if len(s.subject) > 1 && !grouped {
		return fmt.Errorf("status takes one experiment in print mode %s", s.mode)
	}
	for _, run := range s.subject {
		t, err := report.Status(ctx, run, grouped)
		if err == nil {
			err = s.print(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func printMetricList(_ context.Context, s *session) error {
	return s.print(report.MetricList(s.subject, s.layout))
}

func printEvents(_ context.Context, s *session) error {
	for _, run := range s.subject {
		if err := run.WriteText(s.Out); err != nil {
			return err
		}
	}
	return nil
}
