package experiment

import (
	"encoding/binary"
	"slices"
	"time"
)

// A loop repeats all of its records but their times. So a tally keeps recent calls under the bytes that
// precede their times, and remembers which came next. While that guess holds, a call costs one
// comparison of bytes, and none of its operations is decoded.

// A shape is a call that may come again.
type shape struct {
	// records are its bytes up to its times.
	records string
	stack   StackID
	ops     []Op
	// times is how often it has come since it was last yielded, and busy how long that took.
	times int64
	busy  time.Duration
	// It starts so many requests. Those that it names exist once the stream has reached leastRequest.
	requests, leastRequest uint64
	// follower is the call that came after it the last time.
	follower *shape
}

type tally struct {
	*Cursor
	yield  func(*Event, int64) bool
	shapes map[string]*shape
	// size is about the bytes that they take, and held has those that are still to be yielded.
	size    int
	held    []*shape
	credit  int
	stopped bool
}

// Where calls seldom repeat, keeping them would cost more than it saves. So a right guess earns one
// credit, as do some bytes read, and without credit no shape is looked for or made.
const costOfLooking, costOfShape, bytesForACredit, mostCredit = 4, 16, 32, 1 << 18

// Tally yields the remaining events in no order, each with how many times it happened. For the calls of a loop, that is far quicker
// than Next. Count and Busy are those of all the times together. Start and End only tell how far the stream has been read,
// and each Op's Request and Time are zero.
func (c *Cursor) Tally(yield func(event *Event, times int64) bool) {
	const manyChunks = 8
	t := tally{Cursor: c, yield: yield, shapes: map[string]*shape{}}
	if len(c.stream.chunks) >= manyChunks && c.ahead == nil {
		c.ahead = new(chunk) // Decompressing takes as long as the rest.
	}
	for last := new(shape); last != nil && !t.stopped; {
		last = t.read(t.repeat(last))
	}
}

// repeat counts calls for as long as each is the follower of the one before, and returns the last.
func (t *tally) repeat(last *shape) *shape {
	data, clock, own := t.chunk.records[min(t.position, len(t.chunk.records)):], t.clock, t.source.ownTimeline
	for next := last.follower; next != nil && len(t.ops) == 0; last, next = next, next.follower {
		size := len(next.records)
		if len(data) < size+2 || string(data[:size]) != next.records || t.request < next.leastRequest {
			break
		}
		gap, duration := uint64(data[size]), uint64(data[size+1])
		if gap|duration < 0x80 {
			size += 2
		} else {
			var n, m int
			gap, n = binary.Uvarint(data[size:])
			if duration, m = binary.Uvarint(data[size+max(n, 0):]); n <= 0 || m <= 0 || max(gap, duration) > maxField {
				break
			}
			size += n + m
		}
		data, clock = data[size:], clock+gap+duration
		t.hold(next, own.length(clock)-own.length(clock-duration))
		t.request, t.credit = t.request+next.requests, t.credit+1
	}
	t.position, t.clock = len(t.chunk.records)-len(data), clock
	return last
}

func (t *tally) hold(s *shape, busy time.Duration) {
	if s.times == 0 {
		t.held = append(t.held, s)
	}
	s.times, s.busy = s.times+1, s.busy+busy
}

// read decodes the event after a call. It returns the call that is then the last, or nil at the end.
func (t *tally) read(last *shape) *shape {
	const mostBytes = 4 << 20
	chunk, from, request, begun := t.nextChunk, t.position, t.request, len(t.ops) > 0
	if !t.Next() {
		t.release()
		return nil
	} else if chunk != t.nextChunk {
		t.release()
		t.credit = min(t.credit+len(t.chunk.records)/bytesForACredit, mostCredit)
	}
	e := &t.event
	for i := range e.Ops {
		e.Ops[i].Request, e.Ops[i].Time = 0, 0
	}
	if t.credit < 0 || e.Kind != Call || e.Count == 0 || begun || chunk != t.nextChunk {
		t.tell(e, 1)
		return last
	}
	records := withoutTimes(t.chunk.records[from:t.position])
	s := t.shapes[string(records)]
	if t.credit -= costOfLooking; s == nil {
		if t.size += 128 + len(records) + 64*len(e.Ops); t.size > mostBytes {
			t.release()
			t.tell(e, 1)
			t.shapes, t.size = map[string]*shape{}, 0
			return new(shape)
		}
		s = &shape{records: string(records), stack: e.Stack, ops: slices.Clone(e.Ops), requests: t.request - request, leastRequest: request}
		t.shapes[s.records], t.credit = s, t.credit-costOfShape
	}
	t.hold(s, e.Busy)
	last.follower = s
	return s
}

// release yields what the shapes have counted.
func (t *tally) release() {
	var e Event
	for _, s := range t.held {
		e = Event{Kind: Call, Stack: s.stack, Start: t.event.Start, End: t.event.End, Count: s.times, Busy: s.busy, Ops: s.ops}
		t.tell(&e, s.times)
		s.times, s.busy = 0, 0
	}
	t.held = t.held[:0]
}

func (t *tally) tell(e *Event, times int64) { t.stopped = t.stopped || !t.yield(e, times) }

// withoutTimes takes the gap and the duration from the end of a call's records.
func withoutTimes(records []byte) []byte {
	end := len(records)
	for range 2 {
		for end--; records[end-1] >= 0x80; {
			end--
		}
	}
	return records[:end]
}
