package experiment

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/waitall/waitall/internal/format/wire"
)

// A loop repeats all of its records but their times. So a tally keeps each call under the bytes that
// precede its times, and remembers which call came next. While that guess holds, a call costs one
// comparison of bytes, and none of its operations is decoded.

// Repeated is an event that a stream has so many Times, apart from when it happened and which requests it named.
// Count and Busy are those of all of them together. Start, End and each Op's Request and Time are zero.
type Repeated struct {
	Event
	Times int64
}

// A shape is a Repeated that is being counted.
type shape struct {
	Repeated
	// records are its bytes up to its times, and requests is how many they start.
	records  string
	requests uint64
	// follower is the call that came after it the last time.
	follower *shape
}

type tally struct {
	*Cursor
	shapes    []*shape
	byRecords map[string]*shape
	// room is how many more shapes and operations it may hold.
	room int
}

// Tally returns the events of a stream of calls in no order, with those that are alike as one. That is far quicker than reading
// them. It gives up if they would be more than so many events and operations, if the stream is damaged, or once ctx ends.
func (s *Stream) Tally(ctx context.Context, most int) (events []Repeated, ok bool) {
	t := tally{Cursor: s.Events(), byRecords: map[string]*shape{}, room: most}
	t.ahead = new(chunk) // Decompressing takes as long as the rest.
	for last := new(shape); !s.Samples; {
		last = t.repeat(last)
		chunk := t.nextChunk
		next := t.read()
		if t.room < 0 || len(t.damage) > 0 || chunk != t.nextChunk && ctx.Err() != nil {
			return nil, false
		} else if next == nil {
			break
		}
		if next.records != "" && next.Kind == Call && next.Count != 0 {
			last.follower = next
		}
		last = next
	}
	for _, shape := range t.shapes {
		events = append(events, shape.Repeated)
	}
	return events, !s.Samples
}

// repeat counts calls for as long as each is the follower of the one before, and returns the last.
func (t *tally) repeat(last *shape) *shape {
	data, clock, own := t.chunk.records[t.position:], t.clock, t.source.ownTimeline
	for next := last.follower; next != nil && len(t.ops) == 0; last, next = next, next.follower {
		size := len(next.records)
		if len(data) < size+2 || string(data[:size]) != next.records {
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
		next.Busy += own.length(clock) - own.length(clock-duration)
		next.Count++
		next.Times++
		t.request += next.requests
	}
	t.position, t.clock = len(t.chunk.records)-len(data), clock
	return last
}

// read decodes the next event and counts it. It returns nil at the end.
func (t *tally) read() *shape {
	chunk, from, request, begun := t.nextChunk, t.position, t.request, len(t.ops) > 0
	if !t.Next() {
		return nil
	}
	var records []byte // A call whose records do not lie together stays alone.
	if t.event.Kind == Polls {
		records = binary.LittleEndian.AppendUint32(append(make([]byte, 0, 5), byte(wire.KindPolls)), uint32(t.event.Stack))
	} else if chunk == t.nextChunk && !begun {
		records = withoutTimes(t.chunk.records[from:t.position])
	}
	s := t.byRecords[string(records)]
	if s == nil {
		s = &shape{records: string(records), requests: t.request - request}
		s.Kind, s.Stack, s.Ops = t.event.Kind, t.event.Stack, slices.Clone(t.event.Ops)
		for i := range s.Ops {
			s.Ops[i].Request, s.Ops[i].Time = 0, 0
		}
		if t.shapes, t.room = append(t.shapes, s), t.room-1-len(s.Ops); records != nil {
			t.byRecords[s.records] = s
		}
	}
	s.Count, s.Busy, s.Times = s.Count+t.event.Count, s.Busy+t.event.Busy, s.Times+1
	return s
}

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
