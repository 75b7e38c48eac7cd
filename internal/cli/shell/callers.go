package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

func callerCommands() []command {
	function := []string{"FUNCTION"}
	return []command{
		{name: "callers-callees", aliases: []string{"gprof"}, kind: output, needs: listed, compare: joinedBlocks,
			prepare: tabulated(callersCallees),
			help:    "Divide each function's values among its callers, and among its callees"},
		{name: "csingle", arguments: function, numbered: true, kind: output, needs: listed, compare: joinedBlocks,
			prepare: onFunction("csingle", startFragment),
			help:    "Do so for one function, which starts a stack fragment"},
		{name: "cprepend", arguments: function, numbered: true, kind: output, needs: listed, compare: joinedBlocks,
			prepare: onFunction("cprepend", prependCaller),
			help:    "Add a caller to the fragment, and show it"},
		{name: "cappend", arguments: function, numbered: true, kind: output, needs: listed, compare: joinedBlocks,
			prepare: onFunction("cappend", appendCallee),
			help:    "Add a callee to the fragment, and show it"},
		{name: "crmfirst", kind: output, compare: joinedBlocks, prepare: tabulated(trimFragment(1, 0)),
			help: "Take the first function off the fragment, and show it"},
		{name: "crmlast", kind: output, compare: joinedBlocks, prepare: tabulated(trimFragment(0, 1)),
			help: "Take the last function off the fragment, and show it"},
		{name: "calltree", aliases: []string{"ctree"}, kind: output, needs: listed, prepare: laidOut(report.CallTree),
			help: "Show every path of calls with its values"},
		{name: "fsummary", kind: output, needs: everyMetric, prepare: tabulated(summarizeFunctions),
			help: "Give every metric of each function"},
		{name: "fsingle", arguments: function, numbered: true, kind: output, needs: everyMetric, prepare: onFunction("fsingle", summarizeFunction),
			help: "Give every metric of one function"},
	}
}

// splitAttributed parts the columns of lists from those of callers and callees. Where all are
// attributed, lists get the same metrics in both of their own flavours.
func splitAttributed(spec metrics.Spec) (listed, attributed metrics.Spec) {
	var derived metrics.Spec
	for _, c := range spec {
		if c.Flavour != metrics.Attributed {
			listed = append(listed, c)
			continue
		}
		attributed = append(attributed, c)
		for _, c.Flavour = range []metrics.Flavour{metrics.Exclusive, metrics.Inclusive} {
			derived = append(derived, c)
		}
	}
	if listed == nil {
		listed = derived
	}
	return listed, attributed
}

// onFunction prepares a report whose arguments name a function.
func onFunction(name string, build func(context.Context, *session, string) (*table.Table, error)) func([]string) (action, error) {
	return func(args []string) (action, error) {
		n := 0
		if len(args) > 1 {
			var err error
			if n, err = strconv.Atoi(args[1]); err != nil || n < 1 {
				return nil, fmt.Errorf("%s counts functions of one name from 1, and cannot take %s", name, args[1])
			}
		}
		return tabulated(func(ctx context.Context, s *session) (*table.Table, error) {
			wanted := s.layout.Columns.Metrics() | s.layout.Attributed.Metrics()
			if name == "fsingle" {
				wanted = s.subject.EveryMetric(wanted)
			}
			function, err := s.subject.Function(ctx, wanted, args[0], n)
			if err != nil {
				return nil, err
			}
			return build(ctx, s, function)
		})(nil)
	}
}

func callersCallees(ctx context.Context, s *session) (*table.Table, error) {
	return report.CallersCallees(ctx, s.subject, s.layout, s.mode == table.TextMode)
}

func summarizeFunctions(ctx context.Context, s *session) (*table.Table, error) {
	return summarizeFunction(ctx, s, "")
}

func summarizeFunction(ctx context.Context, s *session, function string) (*table.Table, error) {
	return report.FunctionSummary(ctx, s.subject, function, s.layout, s.mode == table.TextMode)
}

func (s *session) showFragment(ctx context.Context, parts ...[]string) (*table.Table, error) {
	s.fragment = slices.Concat(parts...)
	return report.Fragment(ctx, s.subject, s.fragment, s.layout)
}

func startFragment(ctx context.Context, s *session, function string) (*table.Table, error) {
	return s.showFragment(ctx, []string{function})
}

func prependCaller(ctx context.Context, s *session, function string) (*table.Table, error) {
	return s.showFragment(ctx, []string{function}, s.fragment)
}

func appendCallee(ctx context.Context, s *session, function string) (*table.Table, error) {
	return s.showFragment(ctx, s.fragment, []string{function})
}

func trimFragment(first, last int) func(context.Context, *session) (*table.Table, error) {
	return func(ctx context.Context, s *session) (*table.Table, error) {
		if len(s.fragment) <= first+last {
			return nil, errors.New("the stack fragment would be empty; build one with csingle, cprepend and cappend")
		}
		return s.showFragment(ctx, s.fragment[first:len(s.fragment)-last])
	}
}
