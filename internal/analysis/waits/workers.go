package waits

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// A thread that waits for another of its rank is late because of what that one runs, so its sample is divided among
// theirs that cover the same time. Those may be taken later, so it is held for a while. Regions may be far shorter
// than the time between samples. So the samples need not be of the same instant, but they must be of the same region,
// and taken while some of the team waited.

// heardSample is a sample outside MPI.
type heardSample struct {
	replay.Sample
	at     time.Duration
	stack  experiment.StackID
	thread *replay.Thread
}

func (s *heardSample) waitsForThread() bool { return s.Waits || s.Awaited != 0 }

// crew is the latest samples of a rank's threads.
type crew struct {
	// working are of threads that were not waiting for another. held are of those that call MPI, and not yet on their lines.
	working, held []heardSample
}

func (h *History) hearSample(e *replay.Event) {
	const mostWorking, mostLater = 384, 128
	s := heardSample{e.Sample(), e.Start, e.Stack, h.Threads[e.Thread]}
	c := &h.crews[s.thread.Rank.Index]
	// A first thread is seldom joined, and so most ranks keep none.
	if !s.waitsForThread() && (s.Idlers > 0 || s.thread != s.thread.Rank.Threads[0]) {
		c.working = append(c.working[max(len(c.working)+1-mostWorking, 0):], s)
	}
	if s.thread.Calls != nil {
		c.held = append(c.held, s)
	}
	for len(c.held) > 0 {
		first := &c.held[0]
		if first.waitsForThread() && len(c.held) <= mostLater &&
			(len(c.working) < mostLater || c.working[len(c.working)-mostLater].at <= first.at) {
			break
		}
		h.releaseFirst(c)
	}
}

func (h *History) releaseSamples(c *crew) {
	for len(c.held) > 0 {
		h.releaseFirst(c)
	}
}

func (h *History) releaseFirst(c *crew) {
	s := &c.held[0]
	c.held = c.held[1:]
	l, causes := &h.lines[s.thread.Index], h.causes(c.working, s)
	if len(causes) == 0 {
		l.addSample(sample{s.at, s.Elapsed(), s.stack})
		return
	}
	var all, seen, given time.Duration
	for _, cause := range causes {
		all += cause.length
	}
	for _, cause := range causes {
		seen += cause.length
		due := replay.Prorate(s.Elapsed(), seen, all)
		l.addSample(sample{s.at, due - given, cause.stack})
		given = due
	}
}

// causes returns what a sample waited for: the joined thread's code, or else what others ran below its stack, or beside it.
func (h *History) causes(working []heardSample, s *heardSample) []sample {
	if !s.waitsForThread() {
		return nil
	}
	if !s.Waits {
		return during(working, s, func(w *heardSample) bool { return w.thread.Number == s.Awaited && w.at >= s.Start()-2*h.interval })
	}
	for _, region := range [...]experiment.StackID{s.stack, h.Enclosing(s.stack)} {
		inRegion := func(w *heardSample) bool {
			return region != 0 && w.Idlers > 0 && w.thread != s.thread && h.isWithin(w.stack, region)
		}
		if found := during(working, s, inRegion); found != nil {
			return found
		}
	}
	return nil
}

// during returns the stacks of the fitting samples, each with the time that it shares with s. If none does, it returns the nearest.
func during(working []heardSample, s *heardSample, fits func(*heardSample) bool) (found []sample) {
	var nearest *heardSample
	var most time.Duration
	for i := range working {
		w := &working[i]
		shared := min(w.End, s.End) - max(w.Start(), s.Start())
		switch {
		case shared <= 0 && nearest != nil && shared < most || !fits(w):
		case shared <= 0:
			nearest, most = w, shared
		default:
			at := slices.IndexFunc(found, func(f sample) bool { return f.stack == w.stack })
			if at < 0 {
				at, found = len(found), append(found, sample{stack: w.stack})
			}
			found[at].length += shared
		}
	}
	if found == nil && nearest != nil {
		return []sample{{length: 1, stack: nearest.stack}}
	}
	return found
}

func (h *History) isWithin(stack, outer experiment.StackID) bool {
	for stack > outer {
		stack = h.Enclosing(stack)
	}
	return stack == outer
}
