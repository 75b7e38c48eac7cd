package report

import (
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

const (
	// Jobs of up to this many ranks are grouped only where their peers are the same too.
	mostRanksSpelledOut = 16
	mostRequestsShown   = 8
)

// stateGroup is threads that differ only in their rank, their times and perhaps their peers.
type stateGroup []threadState

func groupedStatus(e *experiment.Experiment, states []threadState) *table.Table {
	var groups []stateGroup
	places := map[string]int{}
	threaded := slices.ContainsFunc(states, func(s threadState) bool { return s.thread > 1 })
	for _, s := range states {
		key := groupKey(e, s)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], s)
	}
	t := &table.Table{Title: "Status of " + e.Path, Columns: []table.Column{{Title: "Ranks"}, {Title: "State"}}, Prose: true}
	for _, g := range groups {
		who := words.Ranges(g.ranks(func(s threadState) experiment.Rank { return s.rank }))
		if threaded && g[0].process != nil && g[0].state != stateFinished {
			who += fmt.Sprintf(" thread %d", g[0].thread)
		}
		if len(e.Jobs) > 1 {
			who += fmt.Sprintf(" of job %d", g[0].job)
		}
		t.Add(who, g.headline(e))
		for _, line := range g.details(e) {
			t.Add("", line)
		}
	}
	return t
}

func groupKey(e *experiment.Experiment, s threadState) string {
	spelledOut := e.Jobs[s.job].Size <= mostRanksSpelledOut
	peer, tag := s.envelope(e)
	if !spelledOut && peer != "" {
		peer = "some"
	}
	parts := []any{s.job, s.thread, s.fate, s.state, callName(e, s.stack), stackText(e, s.stack), peer, tag, len(s.open)}
	if s.call != nil {
		parts = append(parts, s.call.Comm)
	}
	if s.process != nil {
		parts = append(parts, s.process.Stopped)
	}
	for _, op := range s.open[:min(len(s.open), mostRequestsShown)] {
		parts = append(parts, op.Kind, op.Tag, op.Comm)
		if spelledOut {
			parts = append(parts, op.Peer)
		}
	}
	return fmt.Sprintln(parts...)
}

func (g stateGroup) headline(e *experiment.Experiment) string {
	s := g[0]
	text, call := s.state, callName(e, s.stack)
	switch s.state {
	case stateFinished, stateUnmeasured:
		return text
	case stateMissing:
		return "missing: no log can be read"
	case stateInCall:
		text = "in " + call + commText(e, s.call.Comm)
		peer, tag := s.envelope(e)
		if peer != "" {
			text += ", peer " + g.peers(e, func(s threadState) experiment.Rank { return s.call.Peer })
		}
		if tag != "" {
			text += ", tag " + tag
		}
	case statePolling:
		text += " with " + call
	default:
		if s.state == stateStopped {
			text += " (" + s.process.Stopped + ")"
		}
		if call != "" {
			text += " after " + call
		}
	}
	if s.timed() && s.fate != experiment.Aborted {
		text += g.lengths()
	}
	if s.state != stateStopped && call != "MPI_Abort" {
		text += "; " + s.fate.String()
	}
	return text
}

// lengths says for how long. A dead process may have outlived its last record.
func (g stateGroup) lengths() string {
	least, most := g[0].length, g[0].length
	for _, s := range g {
		least, most = min(least, s.length), max(most, s.length)
	}
	column := table.Column{Kind: table.Duration}
	from, to := column.Readable(int64(least)), column.Readable(int64(most))
	switch {
	case most == 0:
		return ""
	case g[0].fate != experiment.Running:
		return ", for at least " + from
	case from == to:
		return ", for " + from
	}
	return ", for " + from + " to " + to
}

func (g stateGroup) details(e *experiment.Experiment) []string {
	var lines []string
	s := g[0]
	if stack := stackText(e, s.stack); stack != "" {
		lines = append(lines, "  called from "+stack)
	}
	if s.sampled != 0 {
		lines = append(lines, fmt.Sprintf("  rank %d last sampled in %s", s.rank, stackText(e, s.sampled)))
	}
	for i, op := range s.open[:min(len(s.open), mostRequestsShown)] {
		peers := g.peers(e, func(s threadState) experiment.Rank { return s.open[i].Peer })
		lines = append(lines, "  open: "+requestText(e, op, peers))
	}
	if more := len(s.open) - mostRequestsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more open requests, which -printmode csv lists", more))
	}
	return lines
}

// ranks returns the distinct values of a rank or peer, in order.
func (g stateGroup) ranks(of func(threadState) experiment.Rank) []experiment.Rank {
	var ranks []experiment.Rank
	for _, s := range g {
		ranks = append(ranks, of(s))
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// peers describes the members' peers: as one rank, as a shift round the job, or as a list.
func (g stateGroup) peers(e *experiment.Experiment, of func(threadState) experiment.Rank) string {
	peers := g.ranks(of)
	if len(peers) == 1 {
		return peerText(peers[0])
	}
	size := experiment.Rank(e.Jobs[g[0].job].Size)
	shifts := g.ranks(func(s threadState) experiment.Rank { return (of(s) - s.rank + size) % size })
	switch {
	case peers[0] == experiment.NoRank:
		return "any or one of " + words.Ranges(peers[1:])
	case len(shifts) > 1:
		return "one of " + words.Ranges(peers)
	case shifts[0] > size/2:
		return fmt.Sprintf("rank-%d", size-shifts[0])
	}
	return fmt.Sprintf("rank+%d", shifts[0])
}
