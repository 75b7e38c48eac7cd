package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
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

var problemTexts = map[trace.Problem]string{
	trace.NeverReceived:   "send never received",
	trace.NeverSent:       "receive with no send",
	trace.NeverCompleted:  "receive never completed",
	trace.MissingMember:   "collective lacks a member",
	trace.Mismatched:      "calls disagree",
	trace.OtherHalfPaused: "other half not recorded",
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
		messages, collectives int
	)
	for _, run := range subject {
		matched, err := run.Trace(ctx)
		if err != nil {
			return Verdict{}, err
		}
		groups = append(groups, groupLoose(matched)...)
		messages, collectives = messages+len(matched.Messages), collectives+len(matched.Collectives)
		if reasons := run.Incomplete(); run.PartialByChoice() {
			unmeasured = append(unmeasured, run.Path+": "+reasons[0])
		} else if reasons != nil {
			missing = append(missing, fmt.Sprintf("%s is incomplete (%s)", run.Path, strings.Join(reasons, "; ")))
		}
		if len(run.Damage()) > 0 {
			missing = append(missing, run.Path+" is damaged")
		}
	}
	faulty := slices.ContainsFunc(groups, func(g *looseGroup) bool { return g.cause != causeUnmeasured })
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

// looseGroup is the operations with one problem and one cause at one stack.
type looseGroup struct {
	problem      trace.Problem
	cause        looseCause
	call, stack  string
	count        int64
	ranks, peers []experiment.Rank
	// tag is nil if the operations have none, or differ.
	tag any
	// last is the latest that was counted.
	last trace.Loose
}

func groupLoose(matched *trace.Trace) (groups []*looseGroup) {
	type place struct {
		problem trace.Problem
		cause   looseCause
		stack   experiment.StackID
	}
	e, causes, byPlace := matched.Experiment, newLooseCauses(matched.Experiment), map[place]*looseGroup{}
	for _, loose := range matched.Loose {
		thread := matched.Threads[loose.Call.Thread]
		at := place{loose.Problem, causes.of(thread.Process, loose), matched.Call(loose.Call).Stack}
		var tag any
		if loose.Problem != trace.MissingMember {
			tag = tagText(loose.Tag)
		}
		g := byPlace[at]
		if g == nil {
			g = &looseGroup{problem: at.problem, cause: at.cause, call: callName(e, at.stack), stack: stackText(e, at.stack), tag: tag}
			byPlace[at], groups = g, append(groups, g)
		}
		if g.tag != tag {
			g.tag = nil
		}
		if g.count == 0 || !isFurtherMember(g.last, loose) {
			g.count, g.last = g.count+1, loose
		}
		g.ranks, g.peers = withRank(g.ranks, thread.Rank), withRank(g.peers, loose.Peer)
	}
	return groups
}

// isFurtherMember reports whether next is the collective first again, listed for another member that it lacks.
func isFurtherMember(first, next trace.Loose) bool {
	return next.Problem == trace.MissingMember && next.Call == first.Call && next.Comm == first.Comm && next.Peer != first.Peer
}

// withRank adds a rank to a sorted set.
func withRank(set []experiment.Rank, rank experiment.Rank) []experiment.Rank {
	if at, has := slices.BinarySearch(set, rank); !has && rank != experiment.NoRank {
		return slices.Insert(set, at, rank)
	}
	return set
}

func looseTable(groups []*looseGroup, limit int) *table.Table {
	t := &table.Table{Title: "Operations that do not pair", Prose: true, Columns: []table.Column{
		{Key: "count", Title: "Count", Kind: table.Count}, {Key: "problem", Title: "Problem"}, {Key: "cause", Title: "Cause"},
		{Key: "ranks", Title: "Ranks"}, {Key: "peers", Title: "Peers"}, {Key: "tag", Title: "Tag"},
		{Key: "call"}, {Key: "stack"}, {Title: "Stack"},
	}}
	slices.SortStableFunc(groups, func(a, b *looseGroup) int {
		return cmp.Or(cmp.Compare(a.cause, b.cause), cmp.Compare(b.count, a.count), cmp.Compare(a.problem, b.problem), cmp.Compare(a.stack, b.stack))
	})
	if limit > 0 {
		groups = groups[:min(limit, len(groups))]
	}
	for _, g := range groups {
		cause := looseCauseTexts[g.cause]
		t.Add(g.count, problemTexts[g.problem], cause.name, words.Ranges(g.ranks), words.Ranges(g.peers), g.tag,
			g.call, g.stack, strings.TrimSuffix(g.call+" < "+g.stack, " < "))
		t.Notes = append(t.Notes, cause.name+": "+cause.meaning)
	}
	t.Notes = slices.Compact(t.Notes)
	return t
}

func looseSummary(groups []*looseGroup) string {
	var counts [len(looseCauseTexts)]int64
	for _, g := range groups {
		counts[g.cause] += g.count
	}
	var parts []string
	for cause, count := range counts {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d (%s)", count, looseCauseTexts[cause].name))
		}
	}
	return "operations that do not pair: " + strings.Join(parts, ", ")
}
