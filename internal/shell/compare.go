package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/report"
	"github.com/waitall/waitall/internal/table"
)

func prepareCompare(args []string) (action, error) {
	how, ok := map[string]report.Comparison{
		"off": report.CompareOff, "on": report.CompareOn, "delta": report.CompareDelta, "ratio": report.CompareRatio,
	}[strings.ToLower(args[0])]
	if !ok {
		return nil, fmt.Errorf("compare takes on, off, delta or ratio, not %q", args[0])
	}
	return func(_ context.Context, s *session) error {
		if s.comparing {
			return errors.New("compare does not go with diff, which always compares")
		}
		s.comparison = how
		return nil
	}, nil
}

var (
	// comparedLists can be cut at any row; the rows of the next two have places of their own.
	comparedLists   = []string{"functions", "lines", "objects", "threads", "pcs"}
	comparedInPlace = []string{"source"}
	comparedBlocks  = []string{"callers-callees", "csingle", "cprepend", "cappend", "crmfirst", "crmlast"}
	neverCompared   = []string{
		"ranks", "matrix", "sizes", "messages", "collectives", "collmatrix", "colldraw", "diagnose", "balance", "efficiency",
		"pvars", "pvar", "pprof", "web", "perfetto", "folded", "overview", "calltree", "fsummary", "fsingle", "disasm",
	}
)

// comparing makes the reports among the commands obey compare.
func comparing(all []command) []command {
	known := slices.Concat(comparedLists, comparedInPlace, comparedBlocks, neverCompared)
	for i, c := range all {
		if slices.Contains(known, c.name) {
			all[i].prepare = func(args []string) (action, error) {
				do, err := c.prepare(args)
				return func(ctx context.Context, s *session) error { return s.compared(ctx, c.name, do) }, err
			}
		}
	}
	return all
}

func (s *session) sideBySide() bool { return s.comparison != report.CompareOff && len(s.sides) > 1 }

// compared runs a report on each side alone, and prints their tables joined.
func (s *session) compared(ctx context.Context, name string, do action) error {
	if !s.sideBySide() {
		return do(ctx, s)
	}
	if slices.Contains(neverCompared, name) {
		return fmt.Errorf("%s cannot compare experiments: use compare off to add them up, or run it on each", name)
	}
	s.warnOfUnlikeSides()
	inPlace := slices.Contains(comparedInPlace, name)
	var (
		alone  session
		names  []string
		tables []*table.Table
	)
	for _, side := range s.sides {
		alone = *s
		alone.subject, alone.comparison, alone.layout.Limit = side.Subject, report.CompareOff, 0
		alone.divert = func(t *table.Table) error {
			tables = append(tables, t)
			return nil
		}
		if err := do(ctx, &alone); err != nil {
			return fmt.Errorf("%s: %w", side.Name, err)
		}
		if names = append(names, side.Name); len(tables) != len(names) {
			return fmt.Errorf("%s cannot compare experiments here, since it gives no single table", name)
		}
	}
	s.fragment = alone.fragment
	joined, err := report.Join(names, tables, s.comparison, inPlace)
	if err != nil {
		return err
	}
	if limit := s.layout.Limit; slices.Contains(comparedBlocks, name) {
		report.GatherBlocks(joined, limit, s.mode == table.TextMode)
	} else if limit > 0 && !inPlace {
		joined.Rows = joined.Rows[:min(len(joined.Rows), limit)]
	}
	return s.print(joined)
}

func (s *session) warnOfUnlikeSides() {
	for _, side := range s.sides[1:] {
		for _, remark := range report.Unlike(s.sides[0], side) {
			s.warn(remark)
		}
	}
}
