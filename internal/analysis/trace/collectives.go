package trace

import (
	"cmp"
	"slices"

	"github.com/waitall/waitall/experiment"
)

// series is one rank's collective calls on one communicator, which it numbers from zero.
type series struct {
	rank  experiment.Rank
	parts []Part
	// runs gives the numbers of the parts. Pauses leave gaps between them.
	runs []run
	// called counts skipped calls too.
	called int64
}

// run is the numbers from first up to, but not including, end.
type run struct{ first, end int64 }

// mostCalled keeps damaged counts from overflowing.
const mostCalled = 1 << 61

func seriesOf(operations []operation) map[experiment.CommID]*series {
	all := map[experiment.CommID]*series{}
	var s *series
	for i := range operations {
		o := &operations[i]
		if i == 0 || o.comm != operations[i-1].comm {
			if s = all[o.comm]; s == nil {
				s = &series{}
				all[o.comm] = s
			}
		}
		if o.kind == experiment.OpSkippedCollectives {
			s.called += max(0, min(o.amount, mostCalled-s.called))
			continue
		}
		if len(s.runs) == 0 || s.runs[len(s.runs)-1].end != s.called {
			s.runs = append(s.runs, run{first: s.called})
		}
		s.called++
		s.runs[len(s.runs)-1].end = s.called
		s.parts = append(s.parts, Part{Started: o.start, Finished: o.end, Root: o.peer, Pattern: o.pattern})
	}
	return all
}

func (t *Trace) pairCollectives(jobs jobRanks) {
	used := make([]bool, t.Experiment.CommCount())
	for _, r := range jobs.all() {
		for id := range r.collectives {
			used[id] = true
		}
	}
	for i := 1; i < len(used); i++ {
		if used[i] {
			id := experiment.CommID(i)
			t.pairOn(id, jobs.takeSeries(id, t.Experiment.Comm(id)))
		}
	}
}

// takeSeries returns the series of a communicator's members within the world, in its order.
func (j jobRanks) takeSeries(id experiment.CommID, comm experiment.Comm) (members []series) {
	for _, number := range slices.Concat(comm.Members, comm.Remote) {
		if number == experiment.NoRank {
			continue
		}
		var member series
		if r := j.at(comm.Job, number); r.collectives[id] != nil {
			member = *r.collectives[id]
			delete(r.collectives, id)
		}
		member.rank = number
		members = append(members, member)
	}
	return members
}

// recordedNumbers returns, ascending, the numbers of the collectives that any member recorded.
func recordedNumbers(members []series) (numbers []int64) {
	var runs []run
	for _, member := range members {
		runs = append(runs, member.runs...)
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	var next int64
	for _, r := range runs {
		for next = max(next, r.first); next < r.end; next++ {
			numbers = append(numbers, next)
		}
	}
	return numbers
}

// eachRun visits the members' parts in order, run by run, with the index in numbers of the first.
func eachRun(members []series, numbers []int64, visit func(index int, parts []Part)) {
	for _, member := range members {
		parts := member.parts
		for _, r := range member.runs {
			index, _ := slices.BinarySearch(numbers, r.first)
			visit(index, parts[:r.end-r.first])
			parts = parts[r.end-r.first:]
		}
	}
}

// pairOn adds the collectives of one communicator. Its work follows the calls that were recorded,
// however many members missed or skipped them.
func (t *Trace) pairOn(id experiment.CommID, members []series) {
	numbers := recordedNumbers(members)
	sizes, total := make([]int, len(numbers)), 0
	eachRun(members, numbers, func(index int, parts []Part) {
		total += len(parts)
		for i := range parts {
			sizes[index+i]++
		}
	})
	room, before := make([]Part, total), len(t.Collectives)
	t.Collectives = slices.Grow(t.Collectives, len(sizes))
	for _, size := range sizes {
		t.Collectives, room = append(t.Collectives, Collective{Comm: id, Parts: room[:0:size]}), room[size:]
	}
	added := t.Collectives[before:]
	eachRun(members, numbers, func(index int, parts []Part) {
		for i, part := range parts {
			added[index+i].Parts = append(added[index+i].Parts, part)
		}
	})
	t.reportAbsences(added, numbers, members)
	for _, collective := range added {
		t.reportDisagreement(collective)
	}
}

// reportAbsences lists the collectives that lack a member. Each missing member is named at the first
// one that it missed, and later ones name only the member that stopped first.
func (t *Trace) reportAbsences(collectives []Collective, numbers []int64, members []series) {
	byCalled := slices.Clone(members)
	slices.SortStableFunc(byCalled, func(a, b series) int { return cmp.Compare(a.called, b.called) })
	missing := 0
	for i, collective := range collectives {
		if len(collective.Parts) == len(members) {
			continue
		}
		report := func(problem Problem, peer experiment.Rank) {
			t.Loose = append(t.Loose, Loose{Call: collective.Parts[0].Started, Problem: problem, Comm: collective.Comm, Peer: peer})
		}
		before := missing
		for ; byCalled[missing].called <= numbers[i]; missing++ {
			report(MissingMember, byCalled[missing].rank)
		}
		switch missing {
		case 0:
			report(OtherHalfPaused, t.firstAbsent(collective.Parts, members))
		case before:
			report(MissingMember, byCalled[0].rank)
		}
	}
}

func (t *Trace) firstAbsent(parts []Part, members []series) experiment.Rank {
	for i, part := range parts {
		if t.Threads[part.Started.Thread].Rank != members[i].rank {
			return members[i].rank
		}
	}
	return members[len(parts)].rank
}

// reportDisagreement lists the first part whose pattern or root is not that of an earlier one, Peer's.
func (t *Trace) reportDisagreement(collective Collective) {
	var first *Part
	for i := range collective.Parts {
		switch part := &collective.Parts[i]; {
		case part.Pattern == experiment.Bystander:
		case first == nil:
			first = part
		case part.Pattern != first.Pattern || part.Root != first.Root:
			peer := t.Threads[first.Started.Thread].Rank
			t.Loose = append(t.Loose, Loose{Call: part.Started, Problem: Mismatched, Comm: collective.Comm, Peer: peer})
			return
		}
	}
}
