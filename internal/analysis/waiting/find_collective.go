package waiting

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// arrivals is who began one collective, and when.
type arrivals struct {
	// byRank is None for every rank that is not in the collective.
	byRank []trace.Ref
	// last is the last to begin among the communicator's Members, and among its Remote.
	last [2]trace.Ref
}

func (a *arrivals) of(rank experiment.Rank) trace.Ref {
	if rank < 0 || int(rank) >= len(a.byRank) {
		return trace.None
	}
	return a.byRank[rank]
}

func (f *waitFinder) noteCollectives() {
	var arrived arrivals
	for _, thread := range f.Threads {
		for len(arrived.byRank) <= int(thread.Rank) {
			arrived.byRank = append(arrived.byRank, trace.None)
		}
	}
	for i := range f.Collectives {
		f.noteCollective(&f.Collectives[i], &arrived)
	}
}

func (f *waitFinder) noteCollective(c *trace.Collective, arrived *arrivals) {
	comm := f.Experiment.Comm(c.Comm)
	inter := len(comm.Remote) > 0
	local := len(c.Parts)
	if inter {
		local = f.partsAmong(c.Parts, comm.Members)
	}
	groups := [2][]trace.Part{c.Parts[:local], c.Parts[local:]}
	for side, parts := range groups {
		arrived.last[side] = trace.None
		for _, part := range parts {
			arrived.byRank[f.Threads[part.Started.Thread].Rank] = part.Started
			arrived.last[side] = f.later(arrived.last[side], part.Started)
		}
	}
	for side, parts := range groups {
		// Data on an intercommunicator comes from the other group only.
		everyone := arrived.last[side]
		if inter {
			everyone = arrived.last[1-side]
		}
		below := trace.None
		for _, part := range parts {
			thread := f.Threads[part.Started.Thread]
			cause := trace.None
			switch part.Pattern {
			case experiment.AllToAll:
				cause = everyone
			case experiment.RootToAll:
				cause = arrived.of(part.Root)
			case experiment.AllToRoot:
				if part.Root == thread.Rank {
					cause = everyone
				}
			case experiment.Prefix:
				cause = below
			case experiment.Neighbours:
				for _, rank := range thread.Process.Neighbours[c.Comm] {
					cause = f.later(cause, arrived.of(rank))
				}
			case experiment.Bystander:
			}
			f.need(part.Finished, forCollective, cause)
			below = f.later(below, part.Started)
		}
	}
	for _, part := range c.Parts {
		arrived.byRank[f.Threads[part.Started.Thread].Rank] = trace.None
	}
}

// partsAmong counts the leading parts that belong to members. Both lists are in the same order.
func (f *waitFinder) partsAmong(parts []trace.Part, members []experiment.Rank) int {
	n := 0
	for _, rank := range members {
		if n < len(parts) && f.Threads[parts[n].Started.Thread].Rank == rank {
			n++
		}
	}
	return n
}
