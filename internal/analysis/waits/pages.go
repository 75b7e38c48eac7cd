package waits

import (
	"slices"
	"sort"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/spill"
)

// A key says what a piece of time was spent on: waiting, a stack, or from History.firstKind on, a kind of gap.
type key uint32

const waiting key = 0

// A piece lasts from the end of the one before.
type piece struct {
	end time.Duration
	key key
	// wait is the index of its own among the page's, if it is waiting.
	wait int32
}

// A wait goes with each piece of waiting, which lasts from start until its cause began.
type wait struct {
	// since is when the two threads were last in step, or zero, and from when the call or its polls began.
	since, from, start, until time.Duration
	// length is the time inside MPI, which polls need not fill.
	length time.Duration
	victim experiment.StackID
	cause  Place
}

// A page is a stretch of one thread's history. Stored, it is varints, and ends in the thread's time by
// key before it. So the time in any period comes from two pages, however long it is.
type page struct {
	*pageEntry
	pieces []piece
	waits  []wait
	data   []byte
	sums   spill.Varints
	// found is the piece that was last looked for.
	found int
}

type pageEntry struct {
	start       time.Duration
	offset      int64
	size, count int32
	hasWaits    bool
}

// A pageReader reads a finished history, for one goroutine. After an error its pages are empty.
type pageReader struct {
	*History
	cache []page
	// found has, by thread, the page that was last looked for.
	found []int32
	err   error
}

const pagesPerThread, mostCachedPieces = 4, 1 << 19

// newReader returns a reader that keeps about so many pieces, and one page at least.
func (h *History) newReader(pieces int) *pageReader {
	const mostPages = 1 << 10
	pages := max(min(pagesPerThread*len(h.lines), pieces/h.pageSize, mostPages), 1)
	return &pageReader{History: h, cache: make([]page, pages), found: make([]int32, len(h.lines))}
}

// load returns a page, which is valid until the next is loaded.
func (r *pageReader) load(thread int32, number int) *page {
	entry := &r.books[thread].pages[number]
	p := &r.cache[uint32(int(thread)*pagesPerThread+number%pagesPerThread)%uint32(len(r.cache))]
	if p.pageEntry == entry {
		return p
	}
	p.pageEntry, p.pieces, p.waits, p.sums, p.found = entry, p.pieces[:0], p.waits[:0], nil, 0
	p.data = slices.Grow(p.data[:0], int(entry.size))[:entry.size]
	if err := r.store.Read(p.data, entry.offset); err != nil {
		r.err = err
		return p
	}
	d, at, pieces := spill.Varints(p.data), p.start, slices.Grow(p.pieces, int(entry.count))[:entry.count]
	for i := range pieces {
		k, length := key(d.Next()), d.Next()
		if k == waiting {
			w := wait{start: at, until: at + length, from: at - d.Next()}
			w.since, w.length, w.victim = w.from-d.Next(), d.Next(), experiment.StackID(d.Next())
			w.cause = Place{int32(d.Next()), experiment.StackID(d.Next())}
			p.waits = append(p.waits, w)
		}
		at += length
		pieces[i] = piece{at, k, int32(len(p.waits) - 1)}
	}
	p.pieces, p.sums, p.found = pieces, d, len(pieces)
	return p
}

// pageAt returns the number of the page that holds the instant after a moment, which must be within the line.
// Sweeps ask for one moment near another, so a search from scratch is seldom needed.
func (r *pageReader) pageAt(thread int32, moment time.Duration) int {
	pages, at := r.books[thread].pages, int(r.found[thread])
	if pages[at].start > moment || at+1 < len(pages) && pages[at+1].start <= moment {
		at = sort.Search(len(pages), func(i int) bool { return pages[i].start > moment }) - 1
		r.found[thread] = int32(at)
	}
	return at
}

// pieceAt is likewise for a page's pieces.
func (p *page) pieceAt(moment time.Duration) int {
	at := p.found
	for at > 0 && p.pieces[at-1].end > moment {
		at--
	}
	for at < len(p.pieces) && p.pieces[at].end <= moment {
		at++
	}
	p.found = at
	return at
}

// sum adds a thread's time in a period to a tally, by key.
func (r *pageReader) sum(thread int32, from, to time.Duration, into *tally) {
	l := &r.lines[thread]
	if from, to = max(from, l.start), min(to, l.now); from >= to {
		return
	}
	last := r.pageAt(thread, to-1)
	p := r.load(thread, last)
	if p.sum(from, to, into); from >= p.start {
		return
	}
	if from >= r.books[thread].pages[last-1].start {
		r.load(thread, last-1).sum(from, to, into)
		return
	}
	p.sumBefore(1, into)
	p = r.load(thread, r.pageAt(thread, from))
	p.sumBefore(-1, into)
	for i, at := 0, p.start; at < from && i < len(p.pieces); i++ {
		into.add(p.pieces[i].key, at-min(p.pieces[i].end, from))
		at = p.pieces[i].end
	}
}

func (p *page) sum(from, to time.Duration, into *tally) {
	from = max(from, p.start)
	for i := p.pieceAt(from); from < to && i < len(p.pieces); i++ {
		into.add(p.pieces[i].key, min(p.pieces[i].end, to)-from)
		from = p.pieces[i].end
	}
}

func (p *page) sumBefore(sign time.Duration, into *tally) {
	for d := p.sums; len(d) > 0; {
		into.add(key(d.Next()), sign*d.Next())
	}
}

type keyTime struct {
	key  key
	time time.Duration
}

// A tally adds up time by key, and empties in proportion to what it holds.
type tally struct {
	list []keyTime
	// places has, for each key, one more than its index in list, or zero.
	places []int32
}

func (t *tally) add(k key, length time.Duration) {
	if int(k) >= len(t.places) {
		t.places = append(t.places, make([]int32, int(k)+1-len(t.places))...)
	}
	if place := t.places[k]; place != 0 {
		t.list[place-1].time += length
		return
	}
	t.list = append(t.list, keyTime{k, length})
	t.places[k] = int32(len(t.list))
}

func (t *tally) reset() {
	for _, entry := range t.list {
		t.places[entry.key] = 0
	}
	t.list = t.list[:0]
}
