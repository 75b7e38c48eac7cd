package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/output/table"
)

// The bounds of a drawing.
const (
	drawnRanks    = 64
	drawnBranches = 16
	drawnRounds   = 32
	drawnHops     = 8
)

// shapeOf returns a site of Collectives and one of its calls, both counted from 1.
func shapeOf(ctx context.Context, subject Subject, site, call int) (s *collectives.Site, shape collectives.Shape, err error) {
	sites, err := subject.collectiveSites(ctx)
	if err != nil {
		return nil, shape, err
	}
	if site > len(sites) {
		return nil, shape, fmt.Errorf("there is no site %d: -collectives lists %d", site, len(sites))
	}
	if s = sites[site-1]; int64(call) > s.Calls {
		return nil, shape, fmt.Errorf("there is no call %d: site %d has %d", call, site, s.Calls)
	}
	shape, err = s.Shape(ctx, int64(call))
	return s, shape, err
}

// CollectiveHops lists the messages that DrawCollective draws, all of them.
func CollectiveHops(ctx context.Context, subject Subject, site, call int) (*table.Table, error) {
	_, shape, err := shapeOf(ctx, subject, site, call)
	if err != nil {
		return nil, err
	}
	t := &table.Table{Columns: []table.Column{
		{Key: "round", Kind: table.Number}, {Key: "from", Kind: table.Number}, {Key: "to", Kind: table.Number}, {Key: "bytes", Kind: table.Bytes},
	}}
	for _, hop := range shape.Hops {
		t.Add(int64(hop.Round), int64(hop.From), int64(hop.To), hop.Bytes)
	}
	return t, nil
}

// DrawCollective returns the lines of a picture of one call at one site of Collectives, both counted from 1.
func DrawCollective(ctx context.Context, subject Subject, site, call int) ([]string, error) {
	s, shape, err := shapeOf(ctx, subject, site, call)
	if err != nil {
		return nil, err
	}
	hops := shape.Hops
	lines := []string{table.Printable(fmt.Sprintf("%s in %s, call %d of %d", s.Function, s.Caller, call, s.Calls))}
	if len(hops) == 0 {
		return append(lines, "No message was seen inside this call."), nil
	}
	lines = append(lines, fmt.Sprintf("Ranks: %d, messages: %d, rounds: %d", shape.Ranks, len(hops), shape.Rounds), "")
	for _, inward := range []bool{false, true} {
		if tree := drawTree(hops, inward); tree != nil {
			return append(lines, tree...), nil
		}
	}
	return append(lines, drawRounds(shape)...), nil
}

func sizeText(bytes int64) string { return table.Column{Kind: table.Bytes}.Readable(bytes) }

// tree is the messages of a call in which every rank but the root has one parent.
type tree struct {
	children map[experiment.Rank][]experiment.Rank
	// edges has the traffic between each rank and its parent.
	edges map[experiment.Rank]edge
	arrow string
	lines []string
}

type edge struct{ messages, bytes int64 }

// drawTree returns nil unless the messages all flow from one root or, if inward, to it.
func drawTree(hops []collectives.Hop, inward bool) []string {
	t := tree{children: map[experiment.Rank][]experiment.Rank{}, edges: map[experiment.Rank]edge{}, arrow: "-> "}
	parents := map[experiment.Rank]experiment.Rank{}
	for _, hop := range hops {
		parent, child := hop.From, hop.To
		if inward {
			parent, child, t.arrow = child, parent, "<- "
		}
		if known, has := parents[child]; !has {
			parents[child], t.children[parent] = parent, append(t.children[parent], child)
		} else if known != parent {
			return nil
		}
		t.edges[child] = edge{t.edges[child].messages + 1, t.edges[child].bytes + hop.Bytes}
	}
	var roots []experiment.Rank
	for rank := range t.children {
		if _, has := parents[rank]; !has {
			roots = append(roots, rank)
		}
	}
	if len(roots) != 1 {
		return nil
	}
	t.lines = []string{fmt.Sprint("rank ", roots[0])}
	t.draw(roots[0], "")
	if hidden := len(parents) + 1 - len(t.lines); hidden > 0 {
		t.lines = append(t.lines, fmt.Sprintf("... and %d more ranks", hidden))
	}
	return t.lines
}

func (t *tree) draw(parent experiment.Rank, indent string) {
	children := t.children[parent]
	for i, child := range children {
		if i == drawnBranches || len(t.lines) == drawnRanks {
			return
		}
		branch, below := "|", "|   "
		if i == len(children)-1 {
			branch, below = "`", "    "
		}
		edge := t.edges[child]
		line := fmt.Sprintf("%s%s%s%d  (%s", indent, branch, t.arrow, child, sizeText(edge.bytes))
		if edge.messages > 1 {
			line += fmt.Sprintf(" in %d messages", edge.messages)
		}
		t.lines = append(t.lines, line+")")
		t.draw(child, indent+below)
	}
}

// drawRounds gives a line to each run of rounds that look alike.
func drawRounds(shape collectives.Shape) (lines []string) {
	rounds := make([][]collectives.Hop, shape.Rounds)
	for _, hop := range shape.Hops {
		rounds[hop.Round-1] = append(rounds[hop.Round-1], hop)
	}
	for first := 0; first < len(rounds); {
		if len(lines) == drawnRounds {
			return append(lines, fmt.Sprintf("... and %d more rounds", len(rounds)-first))
		}
		text, end := drawRound(rounds[first]), first+1
		for end < len(rounds) && drawRound(rounds[end]) == text {
			end++
		}
		label := fmt.Sprint("round ", end)
		if end > first+1 {
			label = fmt.Sprintf("rounds %d-%d", first+1, end)
		}
		lines, first = append(lines, label+":  "+text), end
	}
	return lines
}

func drawRound(hops []collectives.Hop) string {
	links, least, most := map[[2]experiment.Rank]bool{}, hops[0].Bytes, hops[0].Bytes
	for _, hop := range hops {
		links[[2]experiment.Rank{hop.From, hop.To}], least, most = true, min(least, hop.Bytes), max(most, hop.Bytes)
	}
	size := sizeText(least)
	if most != least {
		size += " to " + sizeText(most)
	}
	slices.SortStableFunc(hops, func(a, b collectives.Hop) int { return int(a.From - b.From) })
	if ring := drawRing(hops); ring != "" {
		return fmt.Sprintf("ring %s  (%d x %s)", ring, len(hops), size)
	}
	var words []string
	for _, hop := range hops {
		if len(words) == drawnHops {
			words = append(words, "...")
			break
		}
		if !links[[2]experiment.Rank{hop.To, hop.From}] {
			words = append(words, fmt.Sprintf("%d->%d", hop.From, hop.To))
		} else if hop.From <= hop.To {
			words = append(words, fmt.Sprintf("%d<->%d", hop.From, hop.To))
		}
	}
	return fmt.Sprintf("%s  (%d x %s)", strings.Join(words, "  "), len(hops), size)
}

// drawRing returns "" unless the messages form one cycle of three ranks or more.
func drawRing(hops []collectives.Hop) string {
	next := map[experiment.Rank]experiment.Rank{}
	for _, hop := range hops {
		next[hop.From] = hop.To
	}
	var names []string
	start := hops[0].From
	at := start
	for range hops {
		to, has := next[at]
		if !has {
			return ""
		}
		delete(next, at)
		names, at = append(names, fmt.Sprint(at)), to
	}
	if at != start || len(names) < 3 {
		return ""
	}
	if len(names) > drawnHops {
		names = slices.Replace(names, drawnHops-2, len(names)-1, "...")
	}
	return strings.Join(append(names, names[0]), " -> ")
}
