// Package verify gathers the operations that do not pair, and says why.
package verify

import (
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Pairing is what pairs in a run, and what does not.
type Pairing struct {
	Messages, Collectives int64
	Loose                 []*Group
}

// Group is the operations with one problem and one cause at one stack.
type Group struct {
	Place
	Count int64
	// Ranks and Peers are in order. Tag is that of all the operations, if HasTag is set.
	Ranks, Peers []experiment.Rank
	Tag          int32
	HasTag       bool
	// absent is the latest list of members that was added to Peers.
	absent []experiment.Rank
}

// Place is what the operations of a Group have in common.
type Place struct {
	Problem replay.Problem
	Cause   Cause
	Stack   experiment.StackID
}

// Pairs covers all ranks, whatever is selected.
var Pairs = &run.Analysis[*Pairing]{Listen: func(r *run.Run) (replay.Listener, run.Finish[*Pairing]) {
	p, causes, groups := new(Pairing), newCauses(r.Experiment), map[Place]*Group{}
	listener := replay.Listener{
		Message:    func(*replay.Message) { p.Messages++ },
		Collective: func(*replay.Collective) { p.Collectives++ },
		Loose: func(loose *replay.Loose) {
			rank := r.Threads[loose.Call.Thread].Rank
			at := Place{loose.Problem, causes.of(rank.Process, loose), loose.Call.Stack}
			if groups[at] == nil {
				groups[at] = &Group{Place: at, Tag: loose.Tag, HasTag: loose.Problem != replay.MissingMember && loose.Tag != replay.NoTag}
				p.Loose = append(p.Loose, groups[at])
			}
			groups[at].add(rank.Number, loose)
		},
	}
	return listener, func(context.Context) (*Pairing, error) {
		if len(r.Damage()) > 0 { // It is known only now.
			p.blameDamage()
		}
		return p, nil
	}
}}

func (g *Group) add(rank experiment.Rank, loose *replay.Loose) {
	g.Count++
	g.Ranks, g.Peers, g.HasTag = with(g.Ranks, rank), with(g.Peers, loose.Peer), g.HasTag && g.Tag == loose.Tag
	if len(loose.Absent) > 1 && (len(loose.Absent) != len(g.absent) || &loose.Absent[0] != &g.absent[0]) {
		g.absent, g.Peers = loose.Absent, with(g.Peers, loose.Absent...)
	}
}

// with adds ranks to a sorted set.
func with(set []experiment.Rank, ranks ...experiment.Rank) []experiment.Rank {
	for _, rank := range ranks {
		if at, has := slices.BinarySearch(set, rank); !has && rank != experiment.NoRank {
			set = slices.Insert(set, at, rank)
		}
	}
	return set
}

// blameDamage makes damage the cause of all that no pause explains.
func (p *Pairing) blameDamage() {
	groups := map[Place]*Group{}
	p.Loose = slices.DeleteFunc(p.Loose, func(g *Group) bool {
		if g.Problem != replay.OtherHalfPaused {
			g.Cause = Damaged
		}
		first := groups[g.Place]
		if first == nil {
			groups[g.Place] = g
			return false
		}
		first.Count, first.HasTag = first.Count+g.Count, first.HasTag && g.HasTag && first.Tag == g.Tag
		first.Ranks, first.Peers = with(first.Ranks, g.Ranks...), with(first.Peers, g.Peers...)
		return true
	})
}
