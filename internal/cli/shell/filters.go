package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/table"
)

func filterCommands() []command {
	objects := []string{"OBJECTS"}
	return []command{
		{name: "filters", arguments: []string{"EXPRESSION"}, kind: setting, prepare: prepareFilter,
			help: "Count only what passes, as in 'PEER == 1 && BYTES > 64'; 1 passes all"},
		{name: "describe", kind: general, prepare: always(printTokens),
			help: "List the tokens of filters"},
		{name: "thread_select", arguments: []string{"THREADS"}, kind: setting, prepare: prepareThreadSelect,
			help: "Count some threads only, as in 1,3-4, or all"},
		{name: "time_select", arguments: []string{"SPAN"}, kind: setting, prepare: prepareTimeSelect,
			help: "Count the events that start in a span, as in 0.5-2 or 10ms-, or all"},
		{name: "object_show", arguments: objects, kind: setting, defaultable: true, prepare: prepareObjectMode(run.ShowObject),
			help: "Show the functions of these objects, or of all"},
		{name: "object_hide", arguments: objects, kind: setting, defaultable: true, prepare: prepareObjectMode(run.HideObject),
			help: "Fold each of these objects into one function"},
		{name: "object_api", arguments: objects, kind: setting, defaultable: true, prepare: prepareObjectMode(run.ObjectAPI),
			help: "End stacks at the function that enters one of these objects"},
		{name: "objects_default", kind: setting, defaultable: true, prepare: always(resetObjects),
			help: "Show the functions of every object again"},
		{name: "object_list", kind: output, compare: keptApart, prepare: always(printObjectModes),
			help: "List objects, and how each is shown"},
		{name: "name", arguments: []string{"FORM"}, kind: setting, defaultable: true, prepare: prepareNameForm,
			help: "Show long, short or mangled names; :soname adds the object"},
		{name: "viewmode", release: 1, arguments: []string{"MODE"}, kind: setting, defaultable: true, prepare: prepareViewMode,
			help: "Show stacks as the program's author thinks of them (user), or as the processor had them (machine)"},
	}
}

// reach is how much of the filter and the selections a report obeys.
type reach uint8

const (
	everyChoice reach = iota
	selectionsOnly
	spanOnly
	wholeRun
)

var ignored = [...]string{
	selectionsOnly: "filters", spanOnly: "filters, rank_select and thread_select", wholeRun: "filters, rank_select, thread_select and time_select",
}

// obeyed returns the part of the scope that a command obeys.
func (s *session) obeyed(c command) run.Scope {
	switch c.reach {
	case everyChoice:
		return s.scope
	case selectionsOnly:
		return run.Scope{Threads: s.scope.Threads, From: s.scope.From, Until: s.scope.Until}
	case spanOnly:
		return run.Scope{From: s.scope.From, Until: s.scope.Until}
	default:
		return run.Scope{}
	}
}

// narrow gives the subject the choices that a command obeys, and warns of what is ignored or matches nothing.
func (s *session) narrow(ctx context.Context, c command) error {
	if c.reach != everyChoice {
		s.warnOfIgnored(c)
		s.subject.Narrow(s.ranks, s.obeyed(c), s.frames)
		return nil
	}
	if s.subject.Narrow(s.ranks, s.scope, s.frames); c.kind != output {
		return nil
	}
	warnings, err := s.subject.ScopeWarnings(ctx)
	for _, warning := range warnings {
		s.warn(warning)
	}
	return err
}

func (s *session) warnOfIgnored(c command) {
	if c.reach != everyChoice && (s.scope != s.obeyed(c) || s.ranks != nil && c.reach != selectionsOnly) {
		s.warn(c.name + " ignores " + ignored[c.reach])
	}
}

func prepareFilter(args []string) (action, error) {
	f, err := filter.Parse(args[0])
	if syntax, ok := errors.AsType[*filter.SyntaxError](err); ok {
		const shown = 40
		text := []rune(args[0])
		at := min(max(syntax.Column-1, 0), len(text))
		err = fmt.Errorf("%w: %s<HERE>%s", err, string(text[max(at-shown, 0):at]), string(text[at:min(at+shown, len(text))]))
	}
	if strings.TrimSpace(args[0]) == "1" {
		f = nil
	}
	return func(_ context.Context, s *session) error {
		s.scope.Filter = f
		return nil
	}, err
}

func printTokens(_ context.Context, s *session) error {
	t := &table.Table{Title: "Tokens of filters", Prose: true, Columns: []table.Column{{Key: "token", Title: "Token"}, {Key: "meaning", Title: "Meaning"}}}
	for _, token := range filter.Tokens() {
		t.Add(token.Name, token.Meaning)
	}
	return s.print(t)
}

func prepareThreadSelect(args []string) (action, error) {
	threads, err := run.ParseThreads(args[0])
	return func(_ context.Context, s *session) error {
		s.scope.Threads = threads
		return nil
	}, err
}

func prepareTimeSelect(args []string) (action, error) {
	span := strings.ToLower(args[0])
	if span == "all" {
		span = "-"
	}
	first, last, isSpan := strings.Cut(span, "-")
	from, fromErr := parseMoment(first)
	until, untilErr := parseMoment(last)
	if !isSpan || fromErr != nil || untilErr != nil || last != "" && until <= from {
		return nil, fmt.Errorf("%q is no span of time: write all, or rising times as in 0.5-2 or 10ms-", args[0])
	}
	return func(_ context.Context, s *session) error {
		s.scope.From, s.scope.Until = from, until
		return nil
	}, nil
}

// parseMoment reads a duration, which is in seconds if it has no unit, and zero if it is empty.
func parseMoment(text string) (time.Duration, error) {
	if text = strings.TrimSpace(text); strings.Trim(text, "0123456789.") == "" {
		text = "0" + text + "s"
	}
	return time.ParseDuration(text)
}

func prepareObjectMode(mode run.ObjectMode) func([]string) (action, error) {
	return func(args []string) (action, error) {
		return func(_ context.Context, s *session) error {
			modes, paths := map[string]run.ObjectMode{}, s.subject.ObjectPaths()
			maps.Copy(modes, s.frames.Objects)
			for name := range strings.SplitSeq(args[0], ",") {
				name = strings.Trim(name, " <>")
				found := false
				for _, path := range paths {
					if strings.EqualFold(name, "all") || name == path || name == filepath.Base(path) {
						modes[path], found = mode, true
					}
				}
				if !found {
					s.warn(fmt.Sprintf("no stack passes through an object %q; object_list names them", name))
				}
			}
			s.frames.Objects = modes
			return nil
		}, nil
	}
}

func resetObjects(_ context.Context, s *session) error {
	s.frames.Objects = nil
	return nil
}

func printObjectModes(_ context.Context, s *session) error {
	t := &table.Table{Title: "Load objects", Columns: []table.Column{{Key: "mode", Title: "Sel"}, {Key: "name", Title: "Load Object"}, {Key: "path", Title: "Path"}}}
	for _, path := range s.subject.ObjectPaths() {
		t.Add(string(cmp.Or(s.frames.Objects[path], run.ShowObject)), "<"+filepath.Base(path)+">", path)
	}
	return s.print(t)
}

func prepareNameForm(args []string) (action, error) {
	form, suffix, _ := strings.Cut(strings.ToLower(args[0]), ":")
	if !slices.Contains([]string{"long", "short", "mangled"}, form) || !slices.Contains([]string{"", "soname", "nosoname"}, suffix) {
		return nil, fmt.Errorf("name takes long, short or mangled, perhaps with :soname or :nosoname, not %q", args[0])
	}
	return func(_ context.Context, s *session) error {
		s.frames.Short, s.frames.Mangled, s.frames.Soname = form == "short", form == "mangled", suffix == "soname"
		return nil
	}, nil
}

func prepareViewMode(args []string) (action, error) {
	mode := strings.ToLower(args[0])
	if mode != "user" && mode != "machine" {
		return nil, fmt.Errorf("viewmode takes user or machine, not %q", args[0])
	}
	return func(_ context.Context, s *session) error {
		s.machineView = mode == "machine"
		return nil
	}, nil
}

func prepareRankSelect(args []string) (action, error) {
	selection, err := run.ParseSelection(args[0])
	return func(_ context.Context, s *session) error {
		var sizes []int
		for _, run := range s.subject {
			sizes = append(sizes, run.Experiment.Ranks())
		}
		size := slices.Max(sizes)
		if s.comparing {
			size = slices.Min(sizes)
		}
		if err := selection.Check(size); err != nil {
			return err
		}
		s.ranks = selection
		return nil
	}, err
}
