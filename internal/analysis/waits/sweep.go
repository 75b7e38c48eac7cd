package waits

import (
	"math"
	"time"

	"github.com/waitall/waitall/internal/base/queue"
)

// A sweep gives a history's waits from the last to the first, each before those that it can pass its time to.
type sweep struct {
	*pageReader
	threads []sweptThread
	// latest has the threads by their last wait that has not been given, the latest first.
	latest queue.Queue[time.Duration, int32]
	tied   []int32
}

type sweptThread struct {
	// waits are those left of the page with this number.
	waits []wait
	page  int
	// given is the start of the last wait that has been given.
	given time.Duration
	// tied is set while its last wait is among those being put in order, and feeders counts the others there that wait for it.
	tied    bool
	feeders int32
}

// A sweptWait is a wait in its turn.
type sweptWait struct {
	wait
	thread int32
	// causeGiven is the start of the last wait of its cause's thread that came before it.
	causeGiven time.Duration
}

func (h *History) newSweep() *sweep {
	s := &sweep{pageReader: h.newReader(1), threads: make([]sweptThread, len(h.lines))}
	for i := range s.threads {
		s.threads[i].page, s.threads[i].given = len(h.books[i].pages), math.MaxInt64
		s.enqueue(int32(i))
	}
	return s
}

func (s *sweep) enqueue(thread int32) {
	t := &s.threads[thread]
	for len(t.waits) == 0 && t.page > 0 {
		if t.page--; s.books[thread].pages[t.page].hasWaits {
			t.waits = append(t.waits, s.load(thread, t.page).waits...)
		}
	}
	if len(t.waits) > 0 {
		s.latest.Push(-t.last().until, time.Duration(thread), thread)
	}
}

func (t *sweptThread) last() *wait { return &t.waits[len(t.waits)-1] }

// next appends the waits that end at the next instant, as a whole chain does on a network with no
// latency. Each comes before the one that it waited for, unless they form a circle.
func (s *sweep) next(into []sweptWait) []sweptWait {
	s.tied = s.tied[:0]
	for until := s.latest[0].Key; len(s.latest) > 0 && s.latest[0].Key == until; {
		thread := s.latest.Pop()
		s.tied, s.threads[thread].tied = append(s.tied, thread), true
	}
	for _, thread := range s.tied {
		if cause := &s.threads[s.threads[thread].last().cause.Thread]; cause.tied {
			cause.feeders++
		}
	}
	for _, inCircle := range [...]bool{false, true} {
		for _, thread := range s.tied {
			for t := &s.threads[thread]; t.tied && (t.feeders == 0 || inCircle); t = &s.threads[thread] {
				w := *t.last()
				t.tied, t.feeders, t.waits, t.given = false, 0, t.waits[:len(t.waits)-1], w.start
				into = append(into, sweptWait{w, thread, s.threads[w.cause.Thread].given})
				s.enqueue(thread)
				if thread = w.cause.Thread; s.threads[thread].tied {
					s.threads[thread].feeders--
				}
			}
		}
	}
	return into
}
