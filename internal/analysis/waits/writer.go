package waits

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/waitall/waitall/internal/base/spill"
)

// Pairing takes one core and sets the pace of the play. So its listener only drafts pieces, and another core makes pages of them.

// A draft is some threads' next pieces.
type draft struct {
	pieces []draftedPiece
	// waits has the fields of those that are waiting.
	waits [][waitFields]time.Duration
}

type draftedPiece struct {
	thread int32
	key    key
	end    time.Duration
}

const waitFields = 6

// add ends a line with a piece.
func (h *History) add(l *line, k key, end time.Duration) {
	const piecesInADraft = 1 << 12
	if l.now, h.draft.pieces = end, append(h.draft.pieces, draftedPiece{l.thread, k, end}); len(h.draft.pieces) == piecesInADraft {
		h.passDraft()
	}
}

func (h *History) addWaiting(l *line, w *wait) {
	h.draft.waits = append(h.draft.waits, [waitFields]time.Duration{
		l.now - w.from, w.from - w.since, w.length, time.Duration(w.victim), time.Duration(w.cause.Thread), time.Duration(w.cause.Stack),
	})
	h.add(l, waiting, w.until)
}

// passDraft has the draft written, once the one before has been.
func (h *History) passDraft() {
	h.writing.Wait()
	h.err = h.store.Err()
	h.written, h.draft = h.draft, draft{h.written.pieces[:0], h.written.waits[:0]}
	h.writing.Go(h.write)
}

// A pageWriter makes the threads' pages. While it is writing, others may touch only the books that have no piece yet.
type pageWriter struct {
	books []book // by thread
	store spill.Store
	// pageSize is the least number of pieces in a page.
	pageSize int

	writing sync.WaitGroup
	written draft
	scratch tally
	encoded []byte
}

// A book is one thread's pages.
type book struct {
	pages []pageEntry
	// open is the page that is being written to data, up to end.
	open pageEntry
	data []byte
	end  time.Duration
	// sums is the time by key before the open page.
	sums []keyTime
}

// begin sets the start of a thread's first piece, which is still to be drafted.
func (w *pageWriter) begin(thread int32, start time.Duration) {
	w.books[thread].open.start, w.books[thread].end = start, start
}

func (w *pageWriter) write() {
	waits := w.written.waits
	for _, p := range w.written.pieces {
		b := &w.books[p.thread]
		data := binary.AppendUvarint(binary.AppendUvarint(b.data, uint64(p.key)), uint64(p.end-b.end))
		if p.key == waiting {
			for _, field := range waits[0] {
				data = binary.AppendUvarint(data, uint64(field))
			}
			waits, b.open.hasWaits = waits[1:], true
		}
		b.data, b.end = data, p.end
		// Pages grow with their number, which bounds their index, and with their sums, which would else outweigh them.
		if b.open.count++; int(b.open.count) >= w.pageSize*(1+len(b.pages)/1024)+2*len(b.sums) {
			w.flush(b)
		}
	}
}

func (w *pageWriter) flush(b *book) {
	data := append(w.encoded[:0], b.data...)
	for _, sum := range b.sums {
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(sum.key)), uint64(sum.time))
		w.scratch.add(sum.key, sum.time)
	}
	for d := spill.Varints(b.data); len(d) > 0; {
		k := key(d.Next())
		w.scratch.add(k, d.Next())
		for i := 0; k == waiting && i < waitFields; i++ {
			d.Next()
		}
	}
	b.open.offset, b.open.size = w.store.Append(data), int32(len(data))
	b.pages, b.open = append(b.pages, b.open), pageEntry{start: b.end}
	b.data, b.sums, w.encoded = b.data[:0], append(b.sums[:0], w.scratch.list...), data
	w.scratch.reset()
}

// closeBooks writes all that is left.
func (h *History) closeBooks() {
	h.passDraft()
	h.writing.Wait()
	for i := range h.books {
		b := &h.books[i]
		if b.open.count > 0 {
			h.flush(b)
		}
		b.data = nil
	}
	h.draft, h.written = draft{}, draft{}
}
