package waiting

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// meetingLookBack bounds the search for a collective that two threads shared. Missing one only
// makes the comparison start earlier.
const meetingLookBack = 32

// syncs knows the moments at which two threads were in step.
type syncs struct {
	// waits has the ends of the waits between two threads, the lower first, in order.
	waits map[[2]int32][]time.Duration
	// meetings has each thread's collectives that needed all their members, in order.
	meetings [][]meeting
}

// meeting is the arrival of a collective's last member.
type meeting struct {
	time       time.Duration
	collective int
}

func compareMeetings(a, b meeting) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.collective, b.collective))
}

func threadPair(a, b int32) [2]int32 { return [2]int32{min(a, b), max(a, b)} }

func newSyncs(t *trace.Trace, waits []Wait) *syncs {
	s := &syncs{waits: map[[2]int32][]time.Duration{}, meetings: make([][]meeting, len(t.Threads))}
	for i := range waits {
		pair := threadPair(waits[i].Call.Thread, waits[i].Cause.Thread)
		s.waits[pair] = append(s.waits[pair], waits[i].Until)
	}
	for _, times := range s.waits {
		slices.Sort(times)
	}
	for i, collective := range t.Collectives {
		var last time.Duration
		for _, part := range collective.Parts {
			last = max(last, t.Call(part.Started).Start)
		}
		for _, part := range collective.Parts {
			// A member that was busy elsewhere when a nonblocking collective filled up met nobody.
			if part.Pattern == experiment.AllToAll && part.Finished != trace.None && t.Call(part.Finished).Start <= last {
				thread := part.Finished.Thread
				s.meetings[thread] = append(s.meetings[thread], meeting{last, i})
			}
		}
	}
	for _, meetings := range s.meetings {
		slices.SortFunc(meetings, compareMeetings)
	}
	return s
}

// last returns when two threads last synchronised, up to a moment, or zero.
func (s *syncs) last(a, b int32, moment time.Duration) (last time.Duration) {
	times := s.waits[threadPair(a, b)]
	if n, _ := slices.BinarySearch(times, moment+1); n > 0 {
		last = times[n-1]
	}
	own := s.meetings[a]
	n := sort.Search(len(own), func(i int) bool { return own[i].time > moment })
	for i := n - 1; i >= max(0, n-meetingLookBack) && own[i].time > last; i-- {
		if _, shared := slices.BinarySearchFunc(s.meetings[b], own[i], compareMeetings); shared {
			return own[i].time
		}
	}
	return last
}
