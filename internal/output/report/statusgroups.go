package report

import (
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/status"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

const (
	// Jobs of up to this many ranks are grouped only where their peers are the same too.
	mostRanksSpelledOut = 16
	mostRequestsShown   = 8
)

// stateGroup is threads that differ only in their rank, their times and perhaps their peers.
type stateGroup []status.Thread

func groupedStatus(e *experiment.Experiment, states []status.Thread) *table.Table {
	var groups []stateGroup
	places := map[string]int{}
	threaded := slices.ContainsFunc(states, func(s status.Thread) bool { return s.Number > 1 })
	for _, s := range states {
		key := groupKey(e, s)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], s)
	}
	t := &table.Table{Title: "Status of " + e.Path, Columns: []table.Column{{Title: "Ranks"}, {Title: "State"}}, Prose: true}
	for _, g := range groups {
		who := words.Ranges(g.ranks(func(s status.Thread) experiment.Rank { return s.Rank }))
		if threaded && g[0].Process != nil && g[0].State != status.Finished {
			who += fmt.Sprintf(" thread %d", g[0].Number)
		}
		if len(e.Jobs) > 1 {
			who += fmt.Sprintf(" of job %d", g[0].Job+1)
		}
		t.Add(who, g.headline(e))
		for _, line := range g.details(e) {
			t.Add("", line)
		}
	}
	return t
}

func groupKey(e *experiment.Experiment, s status.Thread) string {
	spelledOut := e.Jobs[s.Job].Size <= mostRanksSpelledOut
	peer, tag := envelopeText(s)
	if !spelledOut && peer != "" {
		peer = "some"
	}
	parts := []any{s.Job, s.Number, s.Fate, s.State, replay.Function(e, s.Stack), stackText(e, s.Stack), peer, tag, len(s.Open)}
	if s.Call != nil {
		parts = append(parts, s.Call.Comm)
	}
	if s.Process != nil {
		parts = append(parts, s.Process.Stopped)
	}
	for _, op := range s.Open[:min(len(s.Open), mostRequestsShown)] {
		parts = append(parts, op.Kind, op.Tag, op.Comm)
		if spelledOut {
			parts = append(parts, op.Peer)
		}
	}
	return fmt.Sprintln(parts...)
}

func (g stateGroup) headline(e *experiment.Experiment) string {
	s := g[0]
	text, call := stateNames[s.State], replay.Function(e, s.Stack)
	switch s.State {
	case status.Finished, status.Unmeasured:
		return text
	case status.Missing:
		return "missing: no log can be read"
	case status.InCall:
		text = "in " + call + commText(e, s.Call.Comm)
		peer, tag := envelopeText(s)
		if peer != "" {
			text += ", peer " + g.peers(e, func(s status.Thread) experiment.Rank { return s.Call.Peer })
		}
		if tag != "" {
			text += ", tag " + tag
		}
	case status.Polling:
		text += " with " + call
	default:
		if s.State == status.Stopped {
			text += " (" + s.Process.Stopped + ")"
		}
		if call != "" {
			text += " after " + call
		}
	}
	if s.State.Timed() && s.Fate != experiment.Aborted {
		text += g.lengths()
	}
	if s.State != status.Stopped && call != "MPI_Abort" {
		text += "; " + s.Fate.String()
	}
	return text
}

// lengths says for how long. A dead process may have outlived its last record.
func (g stateGroup) lengths() string {
	least, most := g[0].Length, g[0].Length
	for _, s := range g {
		least, most = min(least, s.Length), max(most, s.Length)
	}
	column := table.Column{Kind: table.Duration}
	from, to := column.Readable(int64(least)), column.Readable(int64(most))
	switch {
	case most == 0:
		return ""
	case g[0].Fate != experiment.Running:
		return ", for at least " + from
	case from == to:
		return ", for " + from
	}
	return ", for " + from + " to " + to
}

func (g stateGroup) details(e *experiment.Experiment) []string {
	var lines []string
	s := g[0]
	if stack := stackText(e, s.Stack); stack != "" {
		lines = append(lines, "  called from "+stack)
	}
	if s.Sampled != 0 {
		lines = append(lines, fmt.Sprintf("  rank %d last sampled in %s", s.Rank, stackText(e, s.Sampled)))
	}
	for i, op := range s.Open[:min(len(s.Open), mostRequestsShown)] {
		peers := g.peers(e, func(s status.Thread) experiment.Rank { return s.Open[i].Peer })
		lines = append(lines, "  open: "+requestText(e, op, peers))
	}
	if more := len(s.Open) - mostRequestsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more open requests, which -printmode csv lists", more))
	}
	return lines
}

// ranks returns the distinct values of a rank or peer, in order.
func (g stateGroup) ranks(of func(status.Thread) experiment.Rank) []experiment.Rank {
	var ranks []experiment.Rank
	for _, s := range g {
		ranks = append(ranks, of(s))
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// peers describes the members' peers: as one rank, as a shift round the job, or as a list.
func (g stateGroup) peers(e *experiment.Experiment, of func(status.Thread) experiment.Rank) string {
	peers := g.ranks(of)
	if len(peers) == 1 {
		return peerText(peers[0])
	}
	size := experiment.Rank(e.Jobs[g[0].Job].Size)
	shifts := g.ranks(func(s status.Thread) experiment.Rank { return (of(s) - s.Rank + size) % size })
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
