package run

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

// Sums holds the values of a few metrics, by thread and stack.
type Sums struct {
	Metrics []metrics.Metric
	run     *Run
	// rows has, by thread, the values of one site after another.
	rows [][]int64
}

// NewSums returns sums that are all zero.
func (r *Run) NewSums(of ...metrics.Metric) *Sums {
	return &Sums{of, r, make([][]int64, len(r.Threads))}
}

// Row returns the values of a site, in the order of Metrics, for adding to. It is valid until the thread's
// next. Different threads' rows may be asked for concurrently.
func (s *Sums) Row(thread, site int32) []int64 {
	own, width := s.rows[thread], len(s.Metrics)
	end := (int(site) + 1) * width
	if end > cap(own) { // append would double the rows of each of many threads.
		own = append(make([]int64, 0, end+end/4), own...)
	}
	if end > len(own) {
		own = own[:end]
		s.rows[thread] = own
	}
	return own[end-width : end]
}

// RowOf is Row by stack, for use outside a play.
func (s *Sums) RowOf(thread int32, stack experiment.StackID) []int64 {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	return s.Row(thread, s.run.Threads[thread].Site(stack))
}

// AddTo adds the values of a site to a vector.
func (s *Sums) AddTo(values *metrics.Vector, thread, site int32) {
	if own, at := s.rows[thread], int(site)*len(s.Metrics); at < len(own) {
		for i, m := range s.Metrics {
			values.Add(m, own[at+i])
		}
	}
}
