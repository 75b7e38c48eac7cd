package sim

import "time"

// alarm runs an action at a virtual time. It is on the agenda at most once.
type alarm struct {
	ring     func()
	position int // in the heap, plus one; 0 when not set
}

// appointment keeps the heap's keys in the heap, so that comparing them follows no pointer.
type appointment struct {
	at    time.Duration
	order uint64
	alarm *alarm
}

// agenda holds the alarms that are set: earliest first, and at equal times in the order of setting.
type agenda struct {
	pending []appointment // a heap
	now     time.Duration
	count   uint64
}

// set makes an alarm ring at the given time, unless it is set for sooner already.
func (a *agenda) set(alarm *alarm, at time.Duration) {
	if alarm.position == 0 {
		a.pending = append(a.pending, appointment{})
		alarm.position = len(a.pending)
	} else if a.pending[alarm.position-1].at <= at {
		return
	}
	a.count++
	a.raise(alarm.position-1, appointment{at, a.count, alarm})
}

func (a *agenda) hasBefore(t time.Duration) bool {
	return len(a.pending) > 0 && a.pending[0].at < t
}

func (a *agenda) runNext() {
	next, last := a.pending[0], a.pending[len(a.pending)-1]
	a.pending = a.pending[:len(a.pending)-1]
	if len(a.pending) > 0 {
		a.sink(last)
	}
	a.now, next.alarm.position = next.at, 0
	next.alarm.ring()
}

// fanOut is the number of children in the heap. Every move writes to an alarm, which with thousands of
// ranks is a cache miss, so the heap is shallower than that of container/heap, and moves without swapping.
const fanOut = 4

func (p *appointment) before(q *appointment) bool {
	return p.at < q.at || p.at == q.at && p.order < q.order
}

func (a *agenda) place(i int, p appointment) {
	a.pending[i], p.alarm.position = p, i+1
}

// raise puts an appointment into the hole at i, or above it.
func (a *agenda) raise(i int, p appointment) {
	for i > 0 {
		parent := (i - 1) / fanOut
		if !p.before(&a.pending[parent]) {
			break
		}
		a.place(i, a.pending[parent])
		i = parent
	}
	a.place(i, p)
}

// sink puts an appointment into the hole at the root, or below it.
func (a *agenda) sink(p appointment) {
	i := 0
	for first := 1; first < len(a.pending); first = i*fanOut + 1 {
		earliest := first
		for child := first + 1; child < min(first+fanOut, len(a.pending)); child++ {
			if a.pending[child].before(&a.pending[earliest]) {
				earliest = child
			}
		}
		if !a.pending[earliest].before(&p) {
			break
		}
		a.place(i, a.pending[earliest])
		i = earliest
	}
	a.place(i, p)
}
