package mpi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/mpi"
)

func joined(a, b string) string { return a + b }

// labels returns n elements that tell their rank and place.
func labels(rank, n int) []string {
	block := make([]string, n)
	for i := range block {
		block[i] = fmt.Sprintf("%d.%d ", rank, i)
	}
	return block
}

// joinedLabels is the reduction of the labels of the first few ranks.
func joinedLabels(ranks, n int) []string {
	result := make([]string, n)
	for rank := range ranks {
		for i, label := range labels(rank, n) {
			result[i] += label
		}
	}
	return result
}

// forSizes runs body on 1 to 9 ranks that start at different times, under each choice of algorithms.
func forSizes(t *testing.T, body func(w *mpi.Comm, same func(call string, got, want []string))) {
	t.Helper()
	for _, config := range []mpi.Config{{Declared: true}, {Declared: true, Bcast: "linear", Allreduce: "ring"}} {
		for config.Ranks = 1; config.Ranks <= 9; config.Ranks++ {
			err := mpi.Run(config, func(w *mpi.Comm) error {
				w.Compute(time.Duration(w.Rank()*7%5) * time.Microsecond)
				body(w, func(call string, got, want []string) {
					if !slices.Equal(got, want) {
						t.Errorf("%+v: rank %d: %s gave %.200q, want %.200q", config, w.Rank(), call, fmt.Sprint(got), fmt.Sprint(want))
					}
				})
				return nil
			})
			if err != nil {
				t.Errorf("%+v: %v", config, err)
			}
		}
	}
}

func TestReductionsMatchDirectComputation(t *testing.T) {
	forSizes(t, func(w *mpi.Comm, same func(string, []string, []string)) {
		rank, size := w.Rank(), w.Size()
		for _, n := range []int{0, 1, 11} {
			in, out, shared := labels(rank, n), make([]string, n), labels(rank, n)
			check(mpi.Exscan(w, in, out, joined))
			same("Exscan", out, joinedLabels(rank, n))
			check(mpi.Scan(w, in, out, joined))
			same("Scan", out, joinedLabels(rank+1, n))
			check(mpi.Allreduce(w, in, out, joined))
			same("Allreduce", out, joinedLabels(size, n))
			must(mpi.Waitall(mpi.Iallreduce(w, in, in, joined), mpi.Ibarrier(w), mpi.Ibcast(w, shared, size/2)))
			same("Iallreduce", in, joinedLabels(size, n))
			same("Ibcast", shared, labels(size/2, n))
		}
		counts, start, total := make([]int, size), 0, 0
		for r := range counts {
			if r == rank {
				start = total
			}
			counts[r] = (r + 1) % 3
			total += counts[r]
		}
		out := make([]string, counts[rank])
		check(mpi.ReduceScatter(w, labels(rank, total), out, counts, joined))
		same("ReduceScatter", out, joinedLabels(size, total)[start:start+len(out)])
	})
}

func TestRedistributionsMatchDirectComputation(t *testing.T) {
	forSizes(t, func(w *mpi.Comm, same func(string, []string, []string)) {
		rank, size := w.Rank(), w.Size()
		var equal, varied, column, sent, received []string
		var counts, sentCounts, receivedCounts []int
		for r := range size {
			equal, column = append(equal, labels(r, 2)...), append(column, labels(r, size)[rank])
			varied, counts = append(varied, labels(r, r%3)...), append(counts, r%3)
			to, from := labels(10*rank+r, (rank+2*r)%3), labels(10*r+rank, (r+2*rank)%3)
			sent, sentCounts = append(sent, to...), append(sentCounts, len(to))
			received, receivedCounts = append(received, from...), append(receivedCounts, len(from))
		}
		gives := func(call string, want []string, f func(out []string) error) {
			out := make([]string, len(want))
			check(f(out))
			same(call, out, want)
		}
		two, some := labels(rank, 2), labels(rank, rank%3)
		for root := range size {
			var rootEqual, rootVaried []string
			if rank == root {
				rootEqual, rootVaried = equal, varied
			}
			gives("Gather", rootEqual, func(out []string) error { return mpi.Gather(w, two, out, root) })
			gives("Gatherv", rootVaried, func(out []string) error { return mpi.Gatherv(w, some, out, counts, root) })
			gives("Scatter", two, func(out []string) error { return mpi.Scatter(w, rootEqual, out, root) })
			gives("Scatterv", some, func(out []string) error { return mpi.Scatterv(w, rootVaried, counts, out, root) })
		}
		gives("Allgather", equal, func(out []string) error { return mpi.Allgather(w, two, out) })
		gives("Allgatherv", varied, func(out []string) error { return mpi.Allgatherv(w, some, out, counts) })
		gives("Alltoallv", received, func(out []string) error { return mpi.Alltoallv(w, sent, sentCounts, out, receivedCounts) })
		row := labels(rank, size)
		check(mpi.Alltoall(w, row, row))
		same("Alltoall", row, column)
	})
}

func TestCollectiveTimesMatchClosedForms(t *testing.T) {
	// A byte takes a nanosecond. Blocks of the larger size wait for their receives.
	const p, logP, lag, m, n, large = 8, 3, 1000, 100, 800, 100_000
	block, all, big, counts := make([]byte, m), make([]byte, n), make([]byte, p*large), slices.Repeat([]int{m}, p)
	wait := func(q *mpi.Request) error { _, err := mpi.Wait(q); return err }
	bcast := func(w *mpi.Comm) error { return mpi.Bcast(w, all, 0) }
	ibcast := func(w *mpi.Comm) error { return wait(mpi.Ibcast(w, all, 0)) }
	allreduce := func(w *mpi.Comm) error { return mpi.Allreduce(w, all, all, mpi.Sum) }
	iallreduce := func(w *mpi.Comm) error { return wait(mpi.Iallreduce(w, all, all, mpi.Sum)) }
	for name, c := range map[string]struct {
		want time.Duration
		call func(w *mpi.Comm) error
	}{
		"Barrier":               {logP * lag, mpi.Barrier},
		"Ibarrier":              {logP * lag, func(w *mpi.Comm) error { return wait(mpi.Ibarrier(w)) }},
		"overlapped Ibarrier":   {5 * lag, func(w *mpi.Comm) error { q := mpi.Ibarrier(w); w.Compute(5 * lag); return wait(q) }},
		"Bcast":                 {logP * (lag + n), bcast},
		"Ibcast":                {logP * (lag + n), ibcast},
		"other Bcast":           {lag + (p-1)*n, bcast},
		"other Ibcast":          {lag + (p-1)*n, ibcast},
		"Allreduce":             {logP * (lag + n), allreduce},
		"Iallreduce":            {logP * (lag + n), iallreduce},
		"other Allreduce":       {2 * (p - 1) * (lag + m), allreduce},
		"other Iallreduce":      {2 * (p - 1) * (lag + m), iallreduce},
		"other large Allreduce": {2 * (p - 1) * (lag + large), func(w *mpi.Comm) error { return mpi.Allreduce(w, big, big, mpi.Sum) }},
		"Reduce":                {logP * (lag + n), func(w *mpi.Comm) error { return mpi.Reduce(w, all, all, mpi.Sum, 0) }},
		"Scan":                  {logP * (lag + n), func(w *mpi.Comm) error { return mpi.Scan(w, all, all, mpi.Sum) }},
		"Exscan":                {logP * (lag + n), func(w *mpi.Comm) error { return mpi.Exscan(w, all, all, mpi.Sum) }},
		"ReduceScatter":         {(p - 1) * (lag + m), func(w *mpi.Comm) error { return mpi.ReduceScatter(w, all, block, counts, mpi.Sum) }},
		"Gather":                {lag + m, func(w *mpi.Comm) error { return mpi.Gather(w, block, all, 0) }},
		"Gatherv":               {lag + m, func(w *mpi.Comm) error { return mpi.Gatherv(w, block, all, counts, 0) }},
		"Scatter":               {lag + (p-1)*m, func(w *mpi.Comm) error { return mpi.Scatter(w, all, block, 0) }},
		"Scatterv":              {lag + (p-1)*m, func(w *mpi.Comm) error { return mpi.Scatterv(w, all, counts, block, 0) }},
		"Allgather":             {logP*lag + (p-1)*m, func(w *mpi.Comm) error { return mpi.Allgather(w, block, all) }},
		"Allgatherv":            {logP*lag + (p-1)*m, func(w *mpi.Comm) error { return mpi.Allgatherv(w, block, all, counts) }},
		"Alltoall":              {(p - 1) * (lag + m), func(w *mpi.Comm) error { return mpi.Alltoall(w, all, all) }},
		"Alltoallv":             {(p - 1) * (lag + m), func(w *mpi.Comm) error { return mpi.Alltoallv(w, all, counts, all, counts) }},
	} {
		config := mpi.Config{Ranks: p, Latency: lag, Bandwidth: 1e9, Declared: true}
		if strings.HasPrefix(name, "other") {
			config.Bcast, config.Allreduce = "linear", "ring"
		}
		var last time.Duration
		err := mpi.Run(config, func(w *mpi.Comm) error {
			err := c.call(w)
			last = max(last, w.Now())
			return err
		})
		if err != nil || last != c.want {
			t.Errorf("%s took %v, want %v; error %v", name, last, c.want, err)
		}
	}
}

func TestMismatchedCollectivesNameBothRanks(t *testing.T) {
	ints := func(n int) []int64 { return make([]int64, n) }
	for want, call := range map[string]func(w *mpi.Comm, rank int) error{
		"MPI_Scan of [1]int64 here, but MPI_Exscan": func(w *mpi.Comm, rank int) error {
			return []func(*mpi.Comm, []int64, []int64, func(a, b int64) int64) error{mpi.Exscan[int64], mpi.Scan[int64]}[rank](w, ints(1), ints(1), mpi.Sum)
		},
		"with root 1 here": func(w *mpi.Comm, rank int) error { return mpi.Gather(w, ints(1), ints(2), rank) },
		"[2]int64 here":    func(w *mpi.Comm, rank int) error { return mpi.Allgather(w, ints(rank+1), ints(2*rank+2)) },
		"[]bool with root 0 here": func(w *mpi.Comm, rank int) error {
			if rank == 1 {
				return mpi.Gatherv(w, []bool{true}, nil, nil, 0)
			}
			return mpi.Gatherv(w, ints(1), ints(2), []int{1, 1}, 0)
		},
		"count 0 is 1 here, but 0": func(w *mpi.Comm, rank int) error { return mpi.Allgatherv(w, ints(0), ints(1), []int{rank, 1 - rank}) },
		"16 bytes expected here":   func(w *mpi.Comm, _ int) error { return mpi.Gatherv(w, ints(1), ints(3), []int{1, 2}, 0) },
	} {
		got := fmt.Sprint(mpi.Run(mpi.Config{Ranks: 2, Declared: true}, func(w *mpi.Comm) error {
			w.Compute(time.Duration(w.Rank()))
			return call(w, w.Rank())
		}))
		for _, part := range []string{"mismatched collectives", "rank 0", "rank 1"} {
			if !strings.Contains(got, part) {
				t.Errorf("%q lacks %q", got, part)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestOperations(t *testing.T) {
	expect(t, "7 12 3 4", mpi.Sum(3, 4), mpi.Prod(3, 4), mpi.Min(3, 4), mpi.Max(3, 4))
	expect(t, "false true false", mpi.LogicalAnd(true, false), mpi.LogicalOr(true, false), mpi.LogicalXor(true, true))
	expect(t, "8 14 6", mpi.BitAnd(12, 10), mpi.BitOr(12, 10), mpi.BitXor(12, 10))
	at := func(value, index int) mpi.Located[int] { return mpi.Located[int]{Value: value, Index: index} }
	expect(t, "{1 5} {2 3} {2 3} {2 3}", mpi.MinLoc(at(2, 3), at(1, 5)), mpi.MaxLoc(at(2, 3), at(1, 5)),
		mpi.MinLoc(at(2, 4), at(2, 3)), mpi.MaxLoc(at(2, 4), at(2, 3)))
}
