package sim

import (
	"errors"
	"slices"
)

// Quorum says how many of its requests a completion call wants.
type Quorum uint8

// The quorums of the Wait and Test families.
const (
	AllOf Quorum = iota
	OneOf
	SomeOf
)

// Completion is one of the calls of the Wait and Test families.
type Completion struct {
	Function string
	Quorum   Quorum
	Polls    bool // it gives up instead of blocking
}

// Complete makes the call, and passes each request that it retires to report. For AllOf it passes the
// inactive ones too. It returns false from a poll that found the quorum unmet. It overwrites requests.
func (c Completion) Complete(requests []*Request, report func(index int, status Status)) (bool, error) {
	for i, q := range requests {
		requests[i] = q.current()
	}
	r := caller(requests)
	if r == nil {
		return true, c.retire(requests, report)
	}
	r.enter(Call{Function: c.Function, Peer: Any, Tag: Any})
	for i, q := range requests {
		if q.isActive() && q.comm.owner != r {
			r.reject("request %d belongs to rank %d", i, q.comm.owner.id)
		}
	}
	switch {
	case c.Polls:
		r.catchUp()
		if !c.Quorum.met(requests) {
			r.leaveEmptyHanded()
			return false, nil
		}
	case c.Quorum == AllOf:
		r.waiter.early = !r.job.config.inTimeOrder
		r.awaitAll(requests)
		r.waiter.early = false
	default:
		r.catchUp()
		if !c.Quorum.met(requests) {
			r.awaitAny(requests)
		}
	}
	err := c.retire(requests, report)
	r.leave()
	return true, err
}

// caller returns the rank that is making a call on requests. With nothing to go by, that is the running
// rank of the observed job. In any other job such a call has no effect, and needs no rank.
func caller(requests []*Request) *Rank {
	for _, q := range requests {
		if q.isActive() {
			return q.comm.owner.job.running
		}
	}
	if job := observed.Load(); job != nil {
		return job.running
	}
	return nil
}

func (quorum Quorum) met(requests []*Request) bool {
	pending := slices.ContainsFunc(requests, func(q *Request) bool { return q.isActive() && !q.isDone() })
	return !pending || quorum != AllOf && earliestDone(requests) >= 0
}

// earliestDone returns the index of the active request that completed first, or -1.
func earliestDone(requests []*Request) int {
	first := -1
	for i, q := range requests {
		if q.isActive() && q.isDone() && (first < 0 || q.doneAt < requests[first].doneAt) {
			first = i
		}
	}
	return first
}

func (c Completion) retire(requests []*Request, report func(int, Status)) error {
	from, to := 0, len(requests)
	if c.Quorum == OneOf {
		first := earliestDone(requests)
		from, to = max(first, 0), first+1
	}
	var errs []error
	for i := from; i < to; i++ {
		if q := requests[i]; q.isActive() && q.isDone() {
			status, err := q.retire()
			if err != nil {
				errs = append(errs, err)
			}
			report(i, status)
		} else if c.Quorum == AllOf {
			report(i, emptyStatus)
		}
	}
	return errors.Join(errs...)
}

func (r *Rank) awaitOne(q *Request) { r.awaitAll([]*Request{q}) }

// awaitAll moves the clock to when the last of the requests completes.
func (r *Rank) awaitAll(requests []*Request) {
	r.waiter.until = r.clock
	for _, q := range requests {
		if q.isActive() {
			r.waiter.watch(q)
		}
	}
	if r.waiter.unsettled > 0 {
		r.block(requests)
	}
	r.clock = r.waiter.until
}

// awaitAny moves the clock to when the first of the requests completes. Even if one is settled the rank
// must sleep, because another may yet settle for a sooner time.
func (r *Rank) awaitAny(requests []*Request) {
	r.waiter.until = r.clock
	for _, q := range requests {
		switch {
		case !q.isActive():
		case q.settled:
			r.job.agenda.set(&r.waiter.alarm, q.doneAt)
		default:
			q.waiter = &r.waiter
		}
	}
	r.block(requests)
	for _, q := range requests {
		if q.isActive() {
			q.waiter = nil
		}
	}
	r.clock = r.job.agenda.now
}

func (r *Rank) block(on []*Request) {
	r.awaited = append(r.awaited, on...)
	for r.suspend(); r.waiter.locate != nil; r.suspend() {
		*r.waiter.locate = callSite()
	}
	clear(r.awaited)
	r.awaited = r.awaited[:0]
}
