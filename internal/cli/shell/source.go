package shell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

const defaultHotPercent = 75

// sourceSettings steer source and disasm. A threshold of 0 stands for the default.
type sourceSettings struct {
	search               listing.Search
	sourceHot, disasmHot int
}

func sourceCommands() []command {
	sourceHot := func(s *session) *int { return &s.annotation.sourceHot }
	disasmHot := func(s *session) *int { return &s.annotation.disasmHot }
	return []command{
		{name: "pcs", kind: output, needs: listed, compare: joinedList, diffs: true, help: "List instructions' addresses with the chosen metrics",
			prepare: always(func(ctx context.Context, s *session) error { return s.list(ctx, report.ByPC) })},
		{name: "source", aliases: []string{"src"}, arguments: []string{"NAME"}, numbered: true, kind: output, needs: listed, compare: joinedInPlace,
			prepare: annotated(report.Source, sourceHot), help: "Show the source of a function or file, with hot lines marked"},
		{name: "disasm", aliases: []string{"dis"}, arguments: []string{"NAME"}, numbered: true, kind: output, needs: listed,
			prepare: annotated(report.Disassembly, disasmHot), help: "Show its instructions likewise"},
		{name: "sthresh", arguments: []string{"PERCENT"}, kind: setting, defaultable: true, prepare: prepareHot(sourceHot),
			help: "Mark source lines from this share of the largest value"},
		{name: "dthresh", arguments: []string{"PERCENT"}, kind: setting, defaultable: true, prepare: prepareHot(disasmHot),
			help: "Mark instructions likewise"},
		{name: "pathmap", arguments: []string{"OLD", "NEW"}, kind: setting, defaultable: true, prepare: preparePathMap,
			help: "Look under NEW for sources, binaries and debug files recorded under OLD"},
		{name: "setpath", arguments: []string{"FOLDERS"}, kind: setting, defaultable: true, prepare: prepareSearchPath(false),
			help: "Look for sources, binaries and debug files in these folders, as in a:b"},
		{name: "addpath", arguments: []string{"FOLDERS"}, kind: setting, defaultable: true, prepare: prepareSearchPath(true),
			help: "Look in these folders too"},
	}
}

func setsPath(t step) bool { return t.name == "pathmap" || t.name == "setpath" || t.name == "addpath" }

type annotator func(context.Context, report.Subject, report.Annotation) (*table.Table, []string, error)

func annotated(build annotator, hot func(*session) *int) func([]string) (action, error) {
	return func(args []string) (action, error) {
		number := 0
		if len(args) > 1 {
			var err error
			if number, err = strconv.Atoi(args[1]); err != nil || number < 1 {
				return nil, fmt.Errorf("the number after a name counts from 1, and cannot be %q", args[1])
			}
		}
		return func(ctx context.Context, s *session) error {
			t, warnings, err := build(ctx, s.subject, report.Annotation{
				Name: args[0], Number: number, Columns: s.layout.Columns,
				Threshold: cmp.Or(*hot(s), defaultHotPercent), Search: s.annotation.search,
			})
			return s.printWarned(t, warnings, err)
		}, nil
	}
}

func prepareHot(hot func(*session) *int) func([]string) (action, error) {
	return func(args []string) (action, error) {
		percent, err := strconv.Atoi(strings.TrimSuffix(args[0], "%"))
		if err != nil || percent < 1 || percent > 100 {
			return nil, fmt.Errorf("a threshold is a whole percentage from 1 to 100, not %q", args[0])
		}
		return func(_ context.Context, s *session) error {
			*hot(s) = percent
			return nil
		}, nil
	}
}

func preparePathMap(args []string) (action, error) {
	return func(ctx context.Context, s *session) error {
		search := &s.annotation.search
		search.Mappings = append(slices.Clone(search.Mappings), listing.Mapping{Old: args[0], New: args[1]})
		return s.findNames(ctx)
	}, nil
}

func prepareSearchPath(extend bool) func([]string) (action, error) {
	return func(args []string) (action, error) {
		return func(ctx context.Context, s *session) error {
			folders := strings.Split(args[0], ":")
			if extend {
				folders = slices.Concat(s.annotation.search.Path(), folders)
			}
			s.annotation.search.Folders = folders
			return s.findNames(ctx)
		}, nil
	}
}
