package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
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

// comparability is what a report does when experiments are compared.
type comparability uint8

const (
	// A report that could only add the runs up is refused.
	onlySummed comparability = iota
	// Some reports keep the runs apart by themselves, or have no values to compare.
	keptApart
	// The others run on each side, and their tables are joined: as lists, which can be cut at any row,
	joinedList
	// or with each row in a place of its own,
	joinedInPlace
	// or by blocks of callers and callees.
	joinedBlocks
)

func (s *session) sideBySide() bool { return s.comparison != report.CompareOff && len(s.sides) > 1 }

// compared does a step. In a comparison, it runs a report on each side alone and prints their tables joined.
func (s *session) compared(ctx context.Context, t step) error {
	name, do := t.name, t.do
	if s.comparing && t.kind == output && t.compare != keptApart && !t.diffs {
		return t.refuseDiff()
	}
	if !s.sideBySide() || t.kind != output || t.compare == keptApart {
		return do(ctx, s)
	}
	if t.compare == onlySummed {
		return fmt.Errorf("%s cannot compare experiments: use compare off to add them up, or run it on each", name)
	}
	s.warnOfUnlikeSides()
	inPlace := t.compare == joinedInPlace
	var (
		alone  session
		names  []string
		tables []*table.Table
	)
	for _, side := range s.sides {
		alone = *s
		alone.subject, alone.comparison, alone.layout.Limit = side.Subject, report.CompareOff, 0
		alone.divert = func(own *table.Table) error {
			tables = append(tables, own)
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
	if limit := s.layout.Limit; t.compare == joinedBlocks {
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

func (c command) refuseDiff() error {
	advice := "run it on each experiment"
	if c.compare != onlySummed {
		advice = "use -compare delta -" + c.name
	}
	return fmt.Errorf("%s does not go with diff: %s", c.name, cmp.Or(c.forDiff, advice))
}
