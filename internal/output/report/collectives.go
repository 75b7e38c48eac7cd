package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

// collective is one call, as all its ranks made it.
type collective struct{ parts []*inside.Part }

// collSite is a line of the program that calls a collective.
type collSite struct {
	function, caller string
	calls            []*collective
	least, most      int64
	sent             traffic
	unseen           bool
}

func callerText(e *experiment.Experiment, stack experiment.StackID) string {
	frames := e.Frames(stack)
	if len(frames) < 2 {
		return experiment.UnknownFunction
	}
	return words.Place(frames[1].Function, frames[1].File, frames[1].Line)
}

func (s *collSite) add(e *experiment.Experiment, part *inside.Part) {
	s.least, s.most = min(s.least, part.Op.Bytes), max(s.most, part.Op.Bytes)
	s.unseen = s.unseen || part.Unseen(e)
	for _, m := range part.Messages {
		if m.Sent {
			s.sent = traffic{s.sent.messages + 1, s.sent.bytes + m.Bytes}
		}
	}
}

// collSites returns the call sites, those that sent the most bytes first.
func (s Subject) collSites(ctx context.Context) ([]*collSite, error) {
	if err := s.lookInside(ctx); err != nil {
		return nil, err
	}
	byName := map[[2]string]*collSite{}
	for _, run := range s {
		if err := addCollSites(ctx, run, byName); err != nil {
			return nil, err
		}
	}
	// Calls such as MPI_Finalize are collective too, and move no data of the program's.
	maps.DeleteFunc(byName, func(_ [2]string, s *collSite) bool { return s.most == 0 && s.sent.messages == 0 && !s.unseen })
	return slices.SortedFunc(maps.Values(byName), func(a, b *collSite) int {
		return cmp.Or(cmp.Compare(b.sent.bytes, a.sent.bytes), cmp.Compare(a.function, b.function), cmp.Compare(a.caller, b.caller))
	}), nil
}

// addCollSites counts the parts that pass. A call that has one keeps all the others, so that its shape is whole.
func addCollSites(ctx context.Context, r *run.Run, byName map[[2]string]*collSite) error {
	e := r.Experiment
	type visit struct {
		site *collSite
		call *collective
	}
	byStack, calls, listed := map[experiment.StackID]*collSite{}, map[[2]int64]*collective{}, map[visit]bool{}
	return inside.Walk(ctx, e.Processes, sieveOf(r).keep, func(part *inside.Part) {
		if part.Op.Kind == 0 {
			return
		}
		id := [2]int64{int64(part.Op.Comm), part.Sequence}
		if calls[id] == nil {
			calls[id] = new(collective)
		}
		stack, call := part.Start.Stack, calls[id]
		call.parts = append(call.parts, part)
		if part.Start.Stream == nil || !r.Selected.Has(part.Rank) {
			return
		}
		if byStack[stack] == nil {
			name := [2]string{inside.Function(e, stack), callerText(e, stack)}
			if byName[name] == nil {
				byName[name] = &collSite{function: name[0], caller: name[1], least: math.MaxInt64}
			}
			byStack[stack] = byName[name]
		}
		site := byStack[stack]
		site.add(e, part)
		if !listed[visit{site, call}] {
			listed[visit{site, call}], site.calls = true, append(site.calls, call)
		}
	})
}

func roundsOf(hops []inside.Hop) (rounds int) {
	for _, hop := range hops {
		rounds = max(rounds, hop.Round)
	}
	return rounds
}

// Collectives returns each call site of a collective, with the traffic inside its calls.
func Collectives(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	sites, err := subject.collSites(ctx)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title: "Collectives by call site, sorted by the bytes sent inside them" + subject.selectionCaveat(),
		Notes: []string{"A call counts once for all its ranks. Draw one with -colldraw SITE or SITE.CALL."},
		Columns: []table.Column{
			{Key: "site", Title: "Site", Kind: table.Number},
			{Key: "calls", Title: "Calls", Kind: table.Count},
			{Key: "ranks", Title: "Ranks", Kind: table.Count},
			{Key: "min_size", Group: "Size", Title: "Min", Kind: table.Bytes},
			{Key: "max_size", Group: "Size", Title: "Max", Kind: table.Bytes},
			{Key: "messages", Group: "Inside", Title: "Messages", Kind: table.Count},
			{Key: "bytes", Group: "Inside", Title: "Bytes", Kind: table.Bytes},
			{Key: "rounds", Group: "Inside", Title: "Rounds", Kind: table.Count},
			{Key: "function", Title: "Function"},
			{Key: "caller", Title: "Caller"},
		},
	}
	if limit > 0 {
		sites = sites[:min(limit, len(sites))]
	}
	for i, site := range sites {
		ranks, rounds := 0, 0
		for _, call := range site.calls {
			ranks, rounds = max(ranks, len(call.parts)), max(rounds, roundsOf(inside.Hops(call.parts)))
		}
		seen := []any{site.sent.messages, site.sent.bytes, int64(rounds)}
		if site.unseen && site.sent.messages == 0 {
			clear(seen)
		}
		t.Add(int64(i+1), int64(len(site.calls)), int64(ranks), site.least, site.most, seen[0], seen[1], seen[2], site.function, site.caller)
	}
	return t, nil
}
