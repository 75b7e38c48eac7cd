package sim

import (
	"container/heap"
	"time"
)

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
	pending appointments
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
	a.pending[alarm.position-1] = appointment{at, a.count, alarm}
	heap.Fix(&a.pending, alarm.position-1)
}

func (a *agenda) hasBefore(t time.Duration) bool {
	return len(a.pending) > 0 && a.pending[0].at < t
}

func (a *agenda) runNext() {
	a.now = a.pending[0].at
	heap.Pop(&a.pending).(*alarm).ring()
}

// appointments implements heap.Interface.
type appointments []appointment

func (h *appointments) Len() int { return len(*h) }

func (h *appointments) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (h *appointments) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].alarm.position, s[j].alarm.position = i+1, j+1
}

func (h *appointments) Push(x any) { *h = append(*h, x.(appointment)) }

func (h *appointments) Pop() any {
	last := len(*h) - 1
	alarm := (*h)[last].alarm
	alarm.position = 0
	(*h)[last] = appointment{}
	*h = (*h)[:last]
	return alarm
}
