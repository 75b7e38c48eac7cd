package shell

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
)

func experimentCommands() []command {
	experiment := []string{"EXPERIMENT"}
	return []command{
		{name: "threads", kind: output, needs: chosen, compare: joinedList,
			help: "List each thread's total of the chosen metrics", prepare: laidOut(report.Threads)},
		{name: "thread_list", kind: output, compare: keptApart, help: "List the threads of each rank",
			prepare: always(func(_ context.Context, s *session) error { return s.print(report.ThreadList(s.subject)) })},
		{name: "experiment_list", aliases: []string{"exp_list"}, kind: output, compare: keptApart, help: "List the open experiments",
			prepare: always(func(_ context.Context, s *session) error { return s.print(report.ExperimentList(s.subject)) })},
		{name: "overview", kind: output, needs: chosen, forDiff: "use -statistics", prepare: laidOut(report.Overview),
			help: "Say briefly what was run, with the chosen metrics' totals"},
		{name: "statistics", numbered: true, kind: output, needs: chosen, compare: keptApart,
			help: "Give each experiment's duration, size and totals", prepare: prepareStatistics},
		{name: "add_exp", arguments: experiment, kind: setting, help: "Open one more experiment or group", prepare: changing((*session).add)},
		{name: "drop_exp", arguments: experiment, kind: setting, help: "Close an experiment or group", prepare: changing((*session).drop)},
		{name: "open_exp", arguments: experiment, kind: setting, help: "Close all experiments, and open this one", prepare: changing((*session).replace)},
		{name: "compare", arguments: []string{"HOW"}, kind: setting, defaultable: true, prepare: prepareCompare,
			help: "Give each experiment its own columns: on, off, delta or ratio"},
	}
}

func prepareStatistics(args []string) (action, error) {
	id := 0
	if len(args) > 0 {
		var err error
		if id, err = strconv.Atoi(args[0]); err != nil || id < 1 {
			return nil, fmt.Errorf("statistics takes an ID of experiment_list, not %q", args[0])
		}
	}
	return func(ctx context.Context, s *session) error {
		t, err := report.Statistics(ctx, s.subject, s.layout, id)
		return s.printWarned(t, nil, err)
	}, nil
}

// changing prepares a command that changes which experiments are open.
func changing(change func(*session, string) error) func([]string) (action, error) {
	return func(args []string) (action, error) {
		return func(_ context.Context, s *session) error {
			if s.comparing {
				return errors.New("diff keeps its two arguments open; use -compare to change experiments")
			}
			wasDefault := slices.Equal(s.layout.Columns, s.defaultColumns()) && !s.layout.Order.Chosen
			if err := change(s, args[0]); err != nil {
				return err
			}
			if err := s.subject.Check(s.layout.Columns.Metrics()); wasDefault || err != nil {
				if !wasDefault {
					s.warn("back to the default metrics: " + err.Error())
				}
				s.layout.Columns, s.layout.Order = s.defaultColumns(), report.Order{}
			}
			return nil
		}, nil
	}
}

func (s *session) add(path string) error {
	alone := *s
	alone.comparing, alone.subject = false, nil
	if err := alone.open([]string{path}); err != nil {
		return err
	}
	s.setSides(append(slices.Clip(s.sides), report.Side{Name: path, Subject: alone.subject}))
	return nil
}

func (s *session) replace(path string) error {
	if err := s.add(path); err != nil {
		return err
	}
	s.setSides(s.sides[len(s.sides)-1:])
	s.ranks = nil
	return nil
}

func (s *session) drop(path string) error {
	named := func(name string) bool { return filepath.Clean(name) == filepath.Clean(path) }
	var kept []report.Side
	count := 0
	for _, side := range s.sides {
		side.Subject = slices.DeleteFunc(slices.Clone(side.Subject), func(run *run.Run) bool { return named(side.Name) || named(run.Path) })
		if len(side.Subject) > 0 {
			kept, count = append(kept, side), count+len(side.Subject)
		}
	}
	switch count {
	case len(s.subject):
		return fmt.Errorf("%s is not open; experiment_list shows what is", path)
	case 0:
		return fmt.Errorf("dropping %s would leave no experiment; use open_exp", path)
	}
	s.setSides(kept)
	return nil
}

func (s *session) setSides(sides []report.Side) {
	s.sides, s.subject = sides, nil
	for _, side := range sides {
		s.subject = append(s.subject, side.Subject...)
	}
}
