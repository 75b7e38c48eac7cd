package index

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/metrics"
)

// rules names the counting rules in stored totals. Raise its number with any change, in the reader
// or in an analysis, to what events add up to.
const rules = "rules 2"

// waitsName is the file of the totals that depend on every log.
var waitsName = filepath.Join(folder, "waits")

// A share is one process, with what the index has for it.
type share struct {
	process *experiment.Process
	threads []*replay.Thread
	file    *file // or nil
	quick   bool
}

// loaded keeps the shares of a run, which several analyses ask for.
var loaded = new(run.Analysis[[]*share])

func sharesOf(r *run.Run) []*share {
	shares, known := loaded.Known(r)
	if known {
		return shares
	}
	for _, thread := range r.Threads {
		if len(shares) == 0 || shares[len(shares)-1].process != thread.Rank.Process {
			shares = append(shares, &share{process: thread.Rank.Process})
		}
		own := shares[len(shares)-1]
		own.threads = r.Threads[int(thread.Index)-len(own.threads) : thread.Index+1]
	}
	x := of(r.Experiment, rules)
	parallel.All(shares, func(s *share) { s.file, s.quick = x.load(s.process, len(s.threads)) })
	loaded.Give(r, shares)
	return shares
}

func (f *file) addTo(sums *run.Sums, threads []*replay.Thread) {
	wanted := metrics.SetOf(sums.Metrics...)
	f.each(func(row *Row) {
		if row.Values.NonZero()&wanted != 0 {
			values := sums.RowOf(threads[row.Thread].Index, row.Stack)
			for i, m := range sums.Metrics {
				values[i] += row.Values.Get(m)
			}
		}
	})
}

// Fill adds to sums what the index has, unless a filter chooses among the events. It returns the
// test of a Listener for the ranks that must still be read.
func Fill(r *run.Run, sums *run.Sums) (unstored func(*replay.Rank) bool) {
	if r.Filters() {
		return nil
	}
	stored := make([]bool, len(r.Ranks))
	for _, s := range sharesOf(r) {
		if s.file != nil {
			s.file.addTo(sums, s.threads)
			for _, thread := range s.threads {
				stored[thread.Rank.Index] = true
			}
		}
	}
	return func(rank *replay.Rank) bool { return !stored[rank.Index] }
}

// waitsHeader ties the totals of waits to every log of a rank, and to the stacks that their names
// give. It reports false unless each of those logs has totals of its own, which vouch for it.
func waitsHeader(r *run.Run) (_ header, ok bool) {
	h, hash := newHeader(rules), sha256.New()
	for _, s := range sharesOf(r) {
		if slices.ContainsFunc(s.threads, func(t *replay.Thread) bool { return t.Calls != nil }) {
			if s.file == nil {
				return h, false
			}
			hash.Write(s.file.Digest[:])
		}
	}
	for stack := range experiment.StackID(r.StackCount()) {
		for _, frame := range r.Leaf(stack) {
			_, _ = fmt.Fprintln(hash, r.Parent(stack), frame.PlainName(), frame.Address) // A hash takes all.
		}
	}
	h.Digest = [sha256.Size]byte(hash.Sum(nil))
	return h, true
}

// everyStack lists the stacks of a run, as a process does its own.
func everyStack(r *run.Run) []experiment.StackID {
	stacks := make([]experiment.StackID, r.StackCount())
	for i := range stacks {
		stacks[i] = experiment.StackID(i)
	}
	return stacks
}

var loadedWaits = new(run.Analysis[*file])

// Waits returns the Stored function of an analysis that gives some of metrics.Matched.
func Waits(of ...metrics.Metric) func(*run.Run) (*run.Sums, bool) {
	return func(r *run.Run) (*run.Sums, bool) {
		f, known := loadedWaits.Known(r)
		if !known {
			if f, _ = read(filepath.Join(r.Path, waitsName)); f != nil {
				if want, ok := waitsHeader(r); !ok || f.header != want || !f.fits(everyStack(r), len(r.Threads)) {
					f = nil
				}
			}
			loadedWaits.Give(r, f)
		}
		if f == nil || r.Filters() {
			return nil, false
		}
		sums := r.NewSums(of...)
		f.addTo(sums, r.Threads)
		r.Unpaired, r.Impossible = f.unpaired, f.impossible
		return sums, true
	}
}

// Rows yields the totals of some of a run's threads, which Row.Thread counts from 0.
type Rows func([]*replay.Thread) iter.Seq[Row]

// StoreProcesses stores the totals of each sealed process that lacks them, as count gives them. It leaves
// out and returns the processes with damaged events, whose every reading must tell of the damage.
func StoreProcesses(ctx context.Context, r *run.Run, count func() (Rows, error)) (damaged []*experiment.Process, err error) {
	x := of(r.Experiment, rules)
	lacking := slices.DeleteFunc(slices.Clone(sharesOf(r)), func(s *share) bool {
		_, sealed := fileOf(s.process)
		return s.quick || !sealed
	})
	entries := make(map[*share]*entry, len(lacking))
	for _, s := range lacking {
		entries[s] = &entry{index: x, process: s.process}
	}
	if err := parallel.Each(ctx, lacking, func(s *share) error { return entries[s].begin() }); err != nil {
		return nil, err
	}
	rows, err := count()
	if err != nil {
		return nil, err
	}
	lacking = slices.DeleteFunc(lacking, func(s *share) bool {
		isDamaged := slices.ContainsFunc(s.threads, func(t *replay.Thread) bool { return t.Rank.Damaged })
		if isDamaged {
			damaged = append(damaged, s.process)
		}
		return isDamaged
	})
	return damaged, parallel.Each(ctx, lacking, func(s *share) (err error) {
		s.file, err = entries[s].store(len(s.threads), rows(s.threads))
		return err
	})
}

// StoreWaits stores the totals of metrics.Matched, after StoreProcesses. It does nothing if a log was left out there.
func StoreWaits(r *run.Run, rows Rows) error {
	h, ok := waitsHeader(r)
	if !ok {
		return nil
	}
	f := &file{header: h, stacks: everyStack(r), threads: len(r.Threads), unpaired: r.Unpaired, impossible: r.Impossible}
	return of(r.Experiment, rules).write(waitsName, f.encode(rows(r.Threads)))
}
