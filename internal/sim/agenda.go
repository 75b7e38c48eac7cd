package sim

import "time"

// alarm runs an action at a virtual time.
type alarm struct {
	ring  func()
	at    time.Duration
	order uint64 // of its appointment; 0 when not set
}

// appointment keeps the heap's keys in the heap, so that keeping order follows no pointer, which among
// thousands of ranks is a cache miss. It lapses if its alarm is set for sooner.
type appointment struct {
	at    time.Duration
	order uint64
	alarm *alarm
}

// agenda holds the alarms that are set: earliest first, and at equal times in the order of setting.
type agenda struct {
	pending []appointment // a heap, whose first has not lapsed
	now     time.Duration
	count   uint64
}

// set makes an alarm ring at the given time, unless it is set for sooner already.
func (a *agenda) set(alarm *alarm, at time.Duration) {
	if alarm.order != 0 && alarm.at <= at {
		return
	}
	a.count++
	alarm.at, alarm.order = at, a.count
	a.pending = append(a.pending, appointment{})
	a.raise(len(a.pending)-1, appointment{at, a.count, alarm})
}

func (a *agenda) hasBefore(t time.Duration) bool {
	return len(a.pending) > 0 && a.pending[0].at < t
}

func (a *agenda) runNext() {
	next := a.pending[0]
	a.now, next.alarm.order = next.at, 0
	for len(a.pending) > 0 && a.pending[0].order != a.pending[0].alarm.order {
		last := a.pending[len(a.pending)-1]
		if a.pending = a.pending[:len(a.pending)-1]; len(a.pending) > 0 {
			a.sink(last)
		}
	}
	next.alarm.ring()
}

// fanOut is the number of children in the heap, which is thus shallower than that of container/heap.
const fanOut = 4

func (p *appointment) before(q *appointment) bool {
	return p.at < q.at || p.at == q.at && p.order < q.order
}

// raise puts an appointment into the hole at i, or above it.
func (a *agenda) raise(i int, p appointment) {
	for i > 0 {
		parent := (i - 1) / fanOut
		if !p.before(&a.pending[parent]) {
			break
		}
		a.pending[i] = a.pending[parent]
		i = parent
	}
	a.pending[i] = p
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
		a.pending[i] = a.pending[earliest]
		i = earliest
	}
	a.pending[i] = p
}
