package timeline

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

func (l *lane) unfinished() *experiment.Unfinished {
	if l.Calls == nil {
		return nil
	}
	return l.Calls.Unfinished
}

// hearUnfinished adds the calls that never returned. Each lasts as long as its job.
func (s *source) hearUnfinished() {
	jobs, processes := map[int]time.Duration{}, map[*experiment.Process]time.Duration{}
	for i := range s.lanes {
		l, p := &s.lanes[i], s.lanes[i].Rank.Process
		if call := l.unfinished(); call != nil {
			l.lastEnd = max(l.lastEnd, call.Start+l.Rank.Shift)
		}
		if l.Calls != nil || l.Rank.Threads[0].Calls != nil {
			processes[p] = max(processes[p], l.extent[1], l.lastEnd, l.lastSample)
			if p.Exited {
				processes[p] = max(processes[p], p.End+l.Rank.Shift)
			}
			jobs[p.Job] = max(jobs[p.Job], processes[p])
		}
	}
	ended := false
	for i := range s.lanes {
		l, p := &s.lanes[i], s.lanes[i].Rank.Process
		call := l.unfinished()
		if call == nil {
			continue
		}
		// Hosts' clocks differ, so one rank places the command's end for all.
		if !ended {
			ended, jobs[p.Job] = true, max(jobs[p.Job], s.commandEnd(l.Rank))
		}
		start, end := l.lastEnd, jobs[p.Job]
		l.hung = processes[p] - start
		event := experiment.Event{Kind: experiment.Call, Stack: call.Stack, Start: start, End: end, Count: 1, Busy: end - start}
		if s.filter != nil && !s.filter(l.Calls, &event) {
			event.Stack = 0
		}
		s.hearCall(&replay.Event{Ref: replay.Ref{Thread: l.Index, Stack: event.Stack, Number: l.heard + 1, Start: start}, End: end, Busy: event.Busy}, neverReturned)
	}
}

// commandEnd returns when the command ended, if that is the only sign of its job's end, or else zero.
// Samples are a better one, since a launcher or a script outlasts the job.
func (s *source) commandEnd(rank *replay.Rank) time.Duration {
	m := &s.run.Manifest
	if m.End == nil || m.Settings.Interval > 0 || m.Settings.Simulated != nil || len(s.run.Jobs) > 1 {
		return 0
	}
	if end, known := rank.Process.TimeOf(m.End.Time); known {
		return end + rank.Shift
	}
	return 0
}
