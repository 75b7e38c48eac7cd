package shell

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// settings is copied for rehearsals, so commands replace its slices and never change them in place.
type settings struct {
	machineView bool
	// sides divides the subject by the argument that named each part.
	sides      []report.Side
	comparison report.Comparison
	// divert, if set, takes tables instead of the output.
	divert func(*table.Table) error

	fragment   []string // the calls that csingle and its kin show, outermost first
	annotation sourceSettings
	preferred  preferences
	layout     report.Layout
	mode       table.Mode
	gates      []gate
	ranks      run.Selection
	scope      run.Scope
	frames     run.FrameView
	assumed    whatif.Scenario
	// scaling is the kind that a report last asked for, which the page then draws.
	scaling scaling.Kind
}

func settingCommands() []command {
	return []command{
		{name: "metrics", arguments: []string{"SPEC"}, kind: setting, defaultable: true, prepare: prepareMetrics,
			help: "Choose the columns, as in mpisend:i.%mpitime, and sort by the first"},
		{name: "sort", arguments: []string{"METRIC"}, kind: setting, defaultable: true, prepare: prepareSort,
			help: "Sort by a metric, or by name; a leading - reverses the order"},
		{name: "limit", arguments: []string{"N"}, kind: setting, defaultable: true, prepare: prepareLimit,
			help: "Show N rows, counting <Total>; 0 shows all"},
		{name: "rank_select", arguments: []string{"RANKS"}, kind: setting, prepare: prepareRankSelect,
			help: "Report on some ranks only, as in 0,2-5, or on all"},
		{name: "printmode", arguments: []string{"MODE"}, kind: setting, defaultable: true, prepare: preparePrintMode,
			help: "Print tables as text, csv or json, or with one character as a delimiter"},
	}
}

func (s *session) defaultColumns() metrics.Spec {
	if listed, _ := splitAttributed(s.preferred.columns(s.subject.Available())); len(listed) > 0 {
		return listed
	}
	if s.comparing {
		return report.DiffDefault(s.subject.Available())
	}
	return metrics.Default(s.subject.Available())
}

// withSpec checks a specification's spelling now, and later gives use the columns that it
// stands for, if the experiments have them.
func withSpec(text string, use func(*session, metrics.Spec)) (action, error) {
	if _, err := parseSpec(text, metrics.Every()); err != nil {
		return nil, err
	}
	return func(_ context.Context, s *session) error {
		spec, err := parseSpec(text, s.subject.Available())
		if err == nil {
			err = s.subject.Check(spec.Metrics())
		}
		if err == nil {
			use(s, spec)
		}
		return err
	}, nil
}

func prepareMetrics(args []string) (action, error) {
	text, facts := cutFacts(args[0])
	return withSpec(text, func(s *session, spec metrics.Spec) {
		s.layout.Facts = facts
		if strings.EqualFold(args[0], "default") {
			spec = s.defaultColumns()
		}
		s.setColumns(spec)
	})
}

// cutFacts takes Sun's static metrics out of a specification. Like name, they are no metrics of events.
func cutFacts(text string) (rest string, facts []string) {
	keywords := splitKeywords(text)
	for i, keyword := range keywords {
		if key := strings.ToLower(strings.TrimLeft(keyword, ".+!")); slices.Contains(report.FactKeys(), key) {
			keywords[i] = "name"
			if keyword[0] != '!' && !slices.Contains(facts, key) {
				facts = append(facts, key)
			}
		}
	}
	return strings.Join(keywords, ":"), facts
}

func splitKeywords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":, \t", r) })
}

func (s *session) setColumns(spec metrics.Spec) {
	s.layout.Columns, s.layout.Attributed = splitAttributed(spec)
	s.layout.Order = report.Order{}
}

// prepareSort sorts by the first shown column that the keyword names, and adds one if there is none.
func prepareSort(args []string) (action, error) {
	keyword, reverse := strings.CutPrefix(args[0], "-")
	return withSpec(keyword, func(s *session, spec metrics.Spec) {
		spec, _ = splitAttributed(spec)
		s.layout.Order = report.Order{ByName: len(spec) == 0, Reverse: reverse, Chosen: true}
		for at, c := range s.layout.Columns {
			if spec.Index(c) >= 0 {
				s.layout.Order.Column = at
				return
			}
		}
		s.layout.Order.Column = len(s.layout.Columns)
		s.layout.Columns = s.layout.Columns.With(spec...)
	})
}

func prepareLimit(args []string) (action, error) {
	limit, err := strconv.Atoi(args[0])
	if err != nil || limit < 0 {
		return nil, fmt.Errorf("limit takes a number of rows, or 0 for all, not %q", args[0])
	}
	return func(_ context.Context, s *session) error {
		s.layout.Limit = limit
		return nil
	}, nil
}

func preparePrintMode(args []string) (action, error) {
	mode, err := table.ParseMode(args[0])
	return func(_ context.Context, s *session) error {
		s.mode = mode
		return nil
	}, err
}
