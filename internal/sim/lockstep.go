package sim

import "slices"

// stint is the number of rounds in a pass. In that many a schedule meets, directly or not, as many others
// as fit in a core's cache.
const stint = 7

// lockstep runs a blocking collective that no member can leave before all have entered it, such as a
// barrier. If its messages are eager, and have the members' links to themselves, their times depend only
// on when each member entered, and not on the order in which they are worked out. So the schedules wait
// for the last member, and then run on clocks of their own, in an order that suits the cache: in passes
// of a few rounds, in which those that exchange messages run together.
type lockstep struct {
	held      []*schedule // in the order of entering
	abandoned bool        // a member's link is shared, so the agenda runs the schedules

	alarm   alarm
	members []Comm
	limit   int         // of the rounds that a schedule may list in this pass
	cursor  int         // the next member of this pass
	ready   []*schedule // a stack of those that can go on
	left    int         // members that have not finished
}

// finishTogether is finish for such a collective. The algorithm lists the steps, whose messages hold at
// most the given bytes.
func (s *schedule) finishTogether(bytes int64, algorithm func(*schedule)) {
	r, l := s.comm.owner, &s.meeting.lockstep
	r.flush()
	if l.abandoned || bytes > EagerLimit || r.unsent > 0 || r.background.running > 0 || r.job.config.inTimeOrder {
		l.abandon()
		algorithm(s)
		s.finish()
		return
	}
	s.algorithm, s.now = algorithm, r.clock
	s.lockstep, s.waiter.instead, s.rounds, s.paused = l, s, 0, true
	if l.held = append(l.held, s); len(l.held) == s.comm.Size() {
		l.alarm.ring, l.members, l.limit, l.left = l.run, s.comm.group.members, stint, len(l.held)
		r.job.agenda.set(&l.alarm, r.clock)
	}
	s.await()
}

// abandon hands the held schedules to the agenda. Their times may have passed, which is harmless, since
// they affect only each other until the member that is entering now has started.
func (l *lockstep) abandon() {
	for _, s := range l.held {
		s.lockstep, s.waiter.instead, s.paused = nil, nil, false
		s.algorithm(s)
		s.startAt(s.now)
	}
	l.held, l.abandoned = nil, true
}

// run goes on until some members have finished, and has them wake while they are still in the cache.
// Its alarm meanwhile keeps the agenda from passing those that have not.
func (l *lockstep) run() {
	job := l.members[0].owner.job
	var finished []int
	for len(finished) == 0 && job.err == nil {
		if l.cursor == len(l.members) {
			l.cursor, l.limit = 0, l.limit+stint
		}
		l.admit(l.cursor)
		l.cursor++
		for len(l.ready) > 0 && job.err == nil {
			s := l.ready[len(l.ready)-1]
			if l.ready = l.ready[:len(l.ready)-1]; s.advance() {
				finished = append(finished, s.comm.rank)
			}
		}
	}
	slices.Sort(finished)
	for _, rank := range finished {
		r := l.members[rank].owner
		r.blocking.lockstep, r.blocking.waiter.instead = nil, nil
		r.waiter.early = true
		r.blocking.done.settle(r.blocking.now)
		r.waiter.early = false
	}
	if l.left -= len(finished); l.left > 0 {
		job.agenda.set(&l.alarm, job.agenda.now)
	}
}

// admit lets a member's schedule into this pass, if it has not been.
func (l *lockstep) admit(rank int) {
	s := &l.members[rank].owner.blocking
	if s.lockstep != l || !s.paused || s.rounds == l.limit {
		return
	}
	if s.paused = false; s.rounds == 0 {
		s.algorithm(s)
	}
	l.wake(s)
}

func (l *lockstep) wake(s *schedule) { l.ready = append(l.ready, s) }
