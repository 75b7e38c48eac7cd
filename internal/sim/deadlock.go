package sim

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/base/words"
)

// How much of a deadlock is spelled out.
const (
	maxStatesShown = 16
	maxRanksApart  = 4 // ranks that differ only in their peers, and still get a line each
)

// ErrDeadlock says that every unfinished rank waits for another.
var ErrDeadlock = errors.New("deadlock")

// state is what a blocked rank is doing. Ranks are those of the world.
type state struct {
	before, after string // the text around the peer
	rank          int
	peer          int // ProcNull if the text names none
}

// deadlock describes what each rank is blocked on, with ranks in the same state together.
func (j *Job) deadlock() error {
	var states []state
	isolate(func() {
		for id := range j.ranks {
			if r := &j.ranks[id]; !r.finished {
				states = append(states, r.state())
			}
		}
	})
	var text strings.Builder
	shown, left := 0, len(states)
	for _, alike := range groupBy(states, func(s state) [2]string { return [2]string{s.before, s.after} }) {
		for _, same := range j.groupByPeer(alike) {
			if shown++; shown <= maxStatesShown {
				text.WriteString("\n  " + j.describe(same))
				left -= len(same)
			}
		}
	}
	if left > 0 {
		fmt.Fprintf(&text, "\n  and %d more", left)
	}
	if unreceived := j.Unreceived(); unreceived != "" {
		text.WriteString("\n" + unreceived)
	}
	return fmt.Errorf("%w: no rank can go on%s", ErrDeadlock, text.String())
}

// groupByPeer groups by the peer or by the distance to it, whichever is shorter.
func (j *Job) groupByPeer(states []state) [][]state {
	byPeer := groupBy(states, func(s state) int { return s.peer })
	if byDistance := groupBy(states, j.distance); len(states) > maxRanksApart && len(byDistance) < len(byPeer) {
		return byDistance
	}
	return byPeer
}

// distance is the shorter way from a rank to its peer, round the ring of all ranks.
func (j *Job) distance(s state) int {
	n := len(j.ranks)
	return (s.peer-s.rank+n+n/2)%n - n/2
}

func (j *Job) describe(same []state) string {
	ranks := make([]int, len(same))
	for i, s := range same {
		ranks[i] = s.rank
	}
	first, peer := same[0], ""
	switch {
	case first.peer == ProcNull:
	case first.peer == same[len(same)-1].peer:
		peer = numbered("rank", first.peer)
	default:
		peer = fmt.Sprintf("rank (own%+d) mod %d", j.distance(first), len(j.ranks))
	}
	return words.Ranks(ranks) + ": " + first.before + peer + first.after
}

// groupBy gathers the items that have the same key, in the order in which they come.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// state names the rank's call, the first message that it lacks, and its place in the program.
func (r *Rank) state() state {
	s := state{before: r.call.Function, rank: r.id, peer: ProcNull}
	if r.call.Function == "MPI_Finalize" {
		s.before = "MPI_Finalize, finished and waiting for the others"
		return s
	}
	s.after = r.location()
	for _, q := range r.awaited {
		if !q.isActive() || q.settled {
			continue
		}
		s.after = q.comm.qualifier() + s.after
		switch q.kind {
		case sending:
			s.before += fmt.Sprintf(", sending %d bytes to ", q.bytes)
		case receiving:
			s.before += ", receiving from "
		default:
			return s
		}
		s.peer, s.after = q.comm.worldRank(q.peer), " with "+numbered("tag", q.tag)+s.after
		break
	}
	return s
}

func (c *Comm) worldRank(rank int) int {
	if rank == Any {
		return Any
	}
	return c.group.members[rank].owner.id
}

// qualifier names a communicator other than the world.
func (c *Comm) qualifier() string {
	if c.group.id == WorldID {
		return ""
	}
	return " on communicator " + strconv.Itoa(c.group.id)
}

// location wakes a blocked rank just to read its own stack, so that calls pay nothing for the report.
func (r *Rank) location() string {
	var site string
	if len(r.awaited) > 0 {
		r.waiter.locate = &site
		r.waiter.alarm.ring()
		r.waiter.locate = nil
	}
	return site
}

// callSite names the innermost caller outside this package and package mpi.
func callSite() string {
	engine := reflect.TypeFor[Rank]().PkgPath()
	public := strings.TrimSuffix(engine, "internal/sim") + "mpi"
	var addresses [24]uintptr
	frames := runtime.CallersFrames(addresses[:runtime.Callers(1, addresses[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, engine+".") && !strings.HasPrefix(frame.Function, public+".") {
			return fmt.Sprintf(", in %s at %s:%d", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
	return ""
}

func numbered(noun string, n int) string {
	if n == Any {
		return "any " + noun
	}
	return noun + " " + strconv.Itoa(n)
}
