package waits

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// A Reader tells what threads did when, for one goroutine.
type Reader struct {
	pages *pageReader
	keys  tally
}

// NewReader returns a Reader.
func (h *History) NewReader() *Reader { return &Reader{pages: h.newReader(mostCachedPieces / 4)} }

// Placed gives a thread's time in a period to stacks. It leaves out waiting, and gaps too short to hold a sample.
func (r *Reader) Placed(thread int32, from, to time.Duration, give func(experiment.StackID, time.Duration)) {
	r.pages.sum(thread, from, to, &r.keys)
	for _, sum := range r.keys.list {
		if sum.key != waiting && sum.key < r.pages.firstKind && sum.time > 0 {
			give(experiment.StackID(sum.key), sum.time)
		}
	}
	r.keys.reset()
}

// Err returns the first failure to read.
func (r *Reader) Err() error { return r.pages.err }
