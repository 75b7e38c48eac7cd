package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/verify"

	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Verdict is what Verify found.
type Verdict struct {
	// Table lists what does not pair.
	Table *table.Table
	// Failed is set if anything does not pair, or is missing from a recording, unless the user chose not to measure it.
	Failed bool
	// Summary is the verdict in a line.
	Summary string
}

var problemTexts = map[replay.Problem]string{
	replay.NeverReceived:    "send never received",
	replay.NeverSent:        "receive with no send",
	replay.NeverCompleted:   "receive never completed",
	replay.MissingMember:    "collective lacks a member",
	replay.Mismatched:       "calls disagree",
	replay.OtherHalfPaused:  "other half not recorded",
	replay.SignalNeverTaken: "epoch that the peer never ended",
	replay.SignalNeverGiven: "epoch without the peer's call",
}

// Verify checks that every operation pairs and that nothing is missing. It covers all ranks, whatever is selected.
func Verify(ctx context.Context, subject Subject, limit int) (Verdict, error) {
	for _, run := range subject {
		if len(run.Processes) == 0 && len(run.Damage()) > 0 {
			return Verdict{Table: looseTable(nil, limit), Failed: true, Summary: run.Path + " is damaged, and none of its logs can be read"}, nil
		}
	}
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return Verdict{}, err
	}
	var (
		groups                []*looseGroup
		missing, unmeasured   []string
		messages, collectives int64
	)
	for _, run := range subject {
		found, err := verify.Pairs.Of(ctx, run)
		if err != nil {
			return Verdict{}, err
		}
		for _, g := range found.Loose {
			groups = append(groups, &looseGroup{g, replay.Function(run.Experiment, g.Stack), stackText(run.Experiment, g.Stack)})
		}
		messages, collectives = messages+found.Messages, collectives+found.Collectives
		if reasons := run.Incomplete(); run.PartialByChoice() {
			unmeasured = append(unmeasured, run.Path+": "+reasons[0])
		} else if reasons != nil {
			missing = append(missing, fmt.Sprintf("%s is incomplete (%s)", run.Path, strings.Join(reasons, "; ")))
		}
		if len(run.Damage()) > 0 {
			missing = append(missing, run.Path+" is damaged")
		}
	}
	faulty := slices.ContainsFunc(groups, func(g *looseGroup) bool { return g.Cause != verify.Unmeasured })
	verdict := Verdict{Table: looseTable(groups, limit), Failed: faulty || len(missing) > 0}
	switch {
	case !verdict.Failed && len(unmeasured) > 0:
		verdict.Summary = fmt.Sprintf("Everything between the measured ranks pairs up (%s). Messages: %d.", strings.Join(unmeasured, "; "), messages)
	case len(groups) > 0:
		verdict.Summary = strings.Join(append([]string{looseSummary(groups)}, missing...), "; ")
	case verdict.Failed:
		verdict.Summary = "all that was recorded pairs up, but " + strings.Join(missing, "; ")
	default:
		verdict.Summary = fmt.Sprintf("Everything recorded pairs up. Messages: %d, collectives: %d.", messages, collectives)
	}
	return verdict, nil
}

// looseGroup is a group with the words for its stack.
type looseGroup struct {
	*verify.Group
	call, stack string
}

func looseTable(groups []*looseGroup, limit int) *table.Table {
	t := &table.Table{Title: "Operations that do not pair", Prose: true, Columns: []table.Column{
		{Key: "count", Title: "Count", Kind: table.Count}, {Key: "problem", Title: "Problem"}, {Key: "cause", Title: "Cause"},
		{Key: "ranks", Title: "Ranks"}, {Key: "peers", Title: "Peers"}, {Key: "tag", Title: "Tag"},
		{Key: "call"}, {Key: "stack"}, {Title: "Stack"},
	}}
	slices.SortStableFunc(groups, func(a, b *looseGroup) int {
		return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Problem, b.Problem), cmp.Compare(a.stack, b.stack))
	})
	if limit > 0 {
		groups = groups[:min(limit, len(groups))]
	}
	for _, g := range groups {
		var tag any
		if g.HasTag {
			tag = tagText(g.Tag)
		}
		t.Add(g.Count, problemTexts[g.Problem], g.Cause.String(), words.Ranges(g.Ranks), words.Ranges(g.Peers), tag,
			g.call, g.stack, strings.TrimSuffix(g.call+" < "+g.stack, " < "))
		t.Notes = append(t.Notes, g.Cause.String()+": "+g.Cause.Meaning())
	}
	t.Notes = slices.Compact(t.Notes)
	return t
}

func looseSummary(groups []*looseGroup) string {
	var counts [verify.Damaged + 1]int64
	for _, g := range groups {
		counts[g.Cause] += g.Count
	}
	var parts []string
	for cause, count := range counts {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d (%s)", count, verify.Cause(cause)))
		}
	}
	return "operations that do not pair: " + strings.Join(parts, ", ")
}
