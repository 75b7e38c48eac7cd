package messages

import (
	"container/heap"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/waitall/waitall/internal/base/spill"
)

// Messages are heard when they arrive, and listed by when they left. So each is held until the replay
// says that no earlier one can come. One slow message holds up all later ones: then they are sorted
// and spilled, a batch at a time, and the batches are merged once it has arrived.

const (
	// mostHeld and pageLength count messages: those of a batch, and those that are read from it at once.
	mostHeld, pageLength = 1 << 17, 1 << 7
	messageSize          = int64(unsafe.Sizeof(Message{}))
	endOfTime            = time.Duration(math.MaxInt64)
)

type sorter struct {
	emit func(*Message) error
	// held are in no order, and none was sent before earliest.
	held     []Message
	earliest time.Duration
	batches  batches
	store    spill.Store
	// err is the first of emit or of the store. After it, nothing is done.
	err error
}

// A batch is sorted messages: a page that is never empty, and the rest in the store.
type batch struct {
	page, room  []Message
	offset, end int64
}

// batches is a heap, by first message.
type batches []*batch

func (h batches) Len() int           { return len(h) }
func (h batches) Less(i, j int) bool { return h[i].page[0].compare(&h[j].page[0]) < 0 }
func (h batches) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *batches) Push(b any)        { *h = append(*h, b.(*batch)) }

func (h *batches) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func bytesOf(messages []Message) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&messages[0])), int64(len(messages))*messageSize) //nolint:gosec // A Message has no pointers.
}

func sorted(messages []Message) []Message {
	slices.SortFunc(messages, func(a, b Message) int { return a.compare(&b) })
	return messages
}

func (s *sorter) add(m Message) {
	if s.err != nil {
		return
	}
	if s.held, s.earliest = append(s.held, m), min(s.earliest, m.Sent); len(s.held) < mostHeld {
		return
	}
	first := slices.Clone(sorted(s.held)[:pageLength])
	b := &batch{page: first, room: first}
	for page := range slices.Chunk(s.held[pageLength:], pageLength) {
		b.end = s.store.Append(bytesOf(page)) + pageLength*messageSize
	}
	b.offset = b.end - (mostHeld-pageLength)*messageSize
	heap.Push(&s.batches, b)
	s.held, s.err = s.held[:0], s.store.Err()
}

// release emits the messages that were sent before a time.
func (s *sorter) release(before time.Duration) {
	if s.err != nil {
		return
	}
	if s.earliest < before {
		later := 0
		for i := range s.held {
			if s.held[i].Sent >= before {
				s.held[later], s.held[i] = s.held[i], s.held[later]
				later++
			}
		}
		if later < len(s.held) {
			heap.Push(&s.batches, &batch{page: sorted(s.held[later:])})
		}
		s.held, s.earliest = s.held[:later], before
	}
	for s.err == nil && len(s.batches) > 0 && s.batches[0].page[0].Sent < before {
		b := s.batches[0]
		s.err = s.emit(&b.page[0])
		if b.page = b.page[1:]; len(b.page) == 0 && b.offset < b.end && s.err == nil {
			s.err = s.store.Read(bytesOf(b.room), b.offset)
			b.page, b.offset = b.room, b.offset+pageLength*messageSize
		}
		if len(b.page) == 0 {
			heap.Pop(&s.batches)
		} else {
			heap.Fix(&s.batches, 0)
		}
	}
}
