package whatif

import (
	"slices"

	"github.com/waitall/waitall/internal/base/spill"
)

// pages is one thread's records in a store that many share. No record spans two.
type pages struct {
	written []pageEntry
	open    []byte
}

type pageEntry struct {
	offset int64
	size   int
}

// flushIfFull keeps the open pages of so many threads within a bound.
func (p *pages) flushIfFull(store *spill.Store, threads int) {
	const bytesInOpenPages, least, most = 4 << 20, 128, 32 << 10
	if size := len(p.open); size >= most || size >= least && size*threads >= bytesInOpenPages {
		p.written, p.open = append(p.written, pageEntry{store.Append(p.open), size}), p.open[:0]
	}
}

// flush ends the writing.
func (p *pages) flush(store *spill.Store) {
	if len(p.open) > 0 {
		p.written = append(p.written, pageEntry{store.Append(p.open), len(p.open)})
	}
	p.open = nil
}

type pageReader struct {
	pages []pageEntry
	page  []byte
	left  spill.Varints
}

// fill puts some records in left, if there are any more.
func (r *pageReader) fill(store *spill.Store) (more bool, _ error) {
	if len(r.left) > 0 {
		return true, nil
	} else if len(r.pages) == 0 {
		r.page = nil
		return false, nil
	}
	r.page = slices.Grow(r.page[:0], r.pages[0].size)[:r.pages[0].size]
	if err := store.Read(r.page, r.pages[0].offset); err != nil {
		return false, err
	}
	r.left, r.pages = r.page, r.pages[1:]
	return true, nil
}
