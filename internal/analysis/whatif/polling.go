package whatif

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// A loop of polls only waits if enough of it is in MPI or asleep. Sleep is known from samples, which the replay tells
// before the polls that they fell among, and which a short loop may lack. So the loops that end in the same call pool theirs.

// polling is how a thread has polled, and waited outside MPI, since its latest call.
type polling struct {
	// pollsBusy is zero if it has not polled.
	pollsStart, pollsBusy time.Duration
	idle                  time.Duration
	// idlings are some of the samples that idle adds up: the older, the fewer.
	idlings []idling
	// loops lasts from call to call. It is by the stack that ends them.
	loops map[experiment.StackID]loop
}

// An idling is when a sample was taken, and the idle time before it.
type idling struct{ at, before time.Duration }

type loop struct{ length, idle time.Duration }

func (p *polling) addPolls(e *replay.Event) {
	if p.pollsBusy == 0 {
		p.pollsStart = e.Start
	}
	p.pollsBusy += e.Busy + 1
}

func (p *polling) addIdle(at, length time.Duration) {
	const mostKept = 64
	if length == 0 {
		return
	}
	if len(p.idlings) == mostKept {
		for i := range mostKept / 2 {
			p.idlings[i] = p.idlings[2*i]
		}
		p.idlings = p.idlings[:mostKept/2]
	}
	p.idlings, p.idle = append(p.idlings, idling{at, p.idle}), p.idle+length
}

// idleBeforePolls leaves out the samples that were taken among them.
func (p *polling) idleBeforePolls() time.Duration {
	if i := slices.IndexFunc(p.idlings, func(s idling) bool { return s.at > p.pollsStart }); i >= 0 {
		return p.idlings[i].before
	}
	return p.idle
}

// spins reports whether the polls that a call ends only waited.
func (p *polling) spins(call *replay.Event) bool {
	if p.loops == nil {
		p.loops = map[experiment.StackID]loop{}
	}
	length, like := call.Start-p.pollsStart, p.loops[call.Stack]
	like = loop{like.length + length, like.idle + p.idle - p.idleBeforePolls()}
	p.loops[call.Stack] = like
	return replay.Spins(p.pollsBusy+replay.Prorate(length, like.idle, like.length), length)
}
