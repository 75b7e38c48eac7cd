package sim

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// How much of a deadlock is spelled out.
const (
	maxStatesShown = 16
	maxRunsShown   = 8
)

// ErrDeadlock says that every unfinished rank waits for another.
var ErrDeadlock = errors.New("deadlock")

// deadlock describes what each rank is blocked on, with ranks in the same state together.
func (j *Job) deadlock() error {
	var states []string
	ranks := map[string][]int{}
	for id := range j.ranks {
		if r := &j.ranks[id]; !r.finished {
			state := r.state()
			if ranks[state] == nil {
				states = append(states, state)
			}
			ranks[state] = append(ranks[state], id)
		}
	}
	var text strings.Builder
	left := len(j.ranks) - j.finished
	for _, state := range states[:min(len(states), maxStatesShown)] {
		fmt.Fprintf(&text, "\n  %s: %s", rankList(ranks[state]), state)
		left -= len(ranks[state])
	}
	if left > 0 {
		fmt.Fprintf(&text, "\n  and %d more", left)
	}
	return fmt.Errorf("%w: no rank can go on%s", ErrDeadlock, text.String())
}

// state names the rank's call and the first message that it lacks.
func (r *Rank) state() string {
	for _, q := range r.awaited {
		if !q.isActive() || q.settled {
			continue
		}
		switch q.kind {
		case sending:
			return fmt.Sprintf("%s, sending %d bytes to rank %d with tag %d", r.call.Function, q.bytes, q.peer, q.tag)
		case receiving:
			return fmt.Sprintf("%s, receiving from %s with %s", r.call.Function, numbered("rank", q.peer), numbered("tag", q.tag))
		}
	}
	return r.call.Function
}

func numbered(noun string, n int) string {
	if n == Any {
		return "any " + noun
	}
	return noun + " " + strconv.Itoa(n)
}

// rankList spells ascending ranks like "ranks 0,2-5".
func rankList(ranks []int) string {
	if len(ranks) == 1 {
		return numbered("rank", ranks[0])
	}
	var runs []string
	for first, last := 0, 0; first < len(ranks); first = last + 1 {
		if len(runs) == maxRunsShown {
			return fmt.Sprintf("ranks %s and %d more", strings.Join(runs, ","), len(ranks)-first)
		}
		last = first
		for last+1 < len(ranks) && ranks[last+1] == ranks[last]+1 {
			last++
		}
		run := strconv.Itoa(ranks[first])
		if last > first {
			run += "-" + strconv.Itoa(ranks[last])
		}
		runs = append(runs, run)
	}
	return "ranks " + strings.Join(runs, ",")
}
