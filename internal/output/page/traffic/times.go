package traffic

import (
	"slices"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// These name the part of a rank's time that is outside MPI, and no metric. Where threads were watched, some of it is known not to be computing.
const computing, outside = "computing", "outside"

// mpiParts add up to mpitime.
var mpiParts = []metrics.Metric{metrics.MPIWork, metrics.MPILateSender, metrics.MPILateReceiver, metrics.MPICollWait}

// Times is the time of each rank, or of blocks of them.
type Times struct {
	Missing string `json:"missing"`
	// Parts names what was measured: computing, outside, or a metric's keyword.
	Parts []string `json:"parts"`
	// Block is how many neighbouring ranks are summed, a power of two.
	Block int64 `json:"block"`
	// A row is a rank and its parts. With larger blocks it is the first and the last rank, the number
	// of ranks, and then the sums, the minima and the maxima of the parts.
	Rows [][]int64 `json:"rows"`
}

// timeMetrics falls back on CPU time where calls were not recorded.
func timeMetrics(subject report.Subject) metrics.Set {
	if subject.Available().Has(metrics.MPITime) {
		return metrics.SetOf(mpiParts...)
	}
	return metrics.SetOf(metrics.TotalCPU)
}

func newTimes(subject report.Subject, measured *report.RankTimes, budget int) Times {
	t := Times{Parts: []string{}, Block: 1, Rows: [][]int64{}}
	shown := mpiParts
	if timeMetrics(subject).Has(metrics.TotalCPU) {
		shown = []metrics.Metric{metrics.TotalCPU}
	}
	if t.Missing = obstacle(subject, shown[0]); t.Missing != "" {
		return t
	}
	if measured.Useful != nil && subject.Available().Has(metrics.Sleep) {
		t.Parts = append(t.Parts, outside)
	} else if measured.Useful != nil {
		t.Parts = append(t.Parts, computing)
	}
	for _, m := range shown {
		t.Parts = append(t.Parts, m.String())
	}
	for _, rank := range measured.Ranks {
		if rank < 0 {
			continue
		}
		row := []int64{int64(rank)}
		if measured.Useful != nil {
			row = append(row, int64(measured.Useful[rank]))
		}
		values, _ := measured.Totals.Get(rank)
		for _, m := range shown {
			row = append(row, values.Get(m))
		}
		t.Rows = append(t.Rows, row)
	}
	for ranks := t.Rows; len(t.Rows) > 1 && t.size() > budget; {
		t.Block *= 2
		t.Rows = inBlocks(ranks, t.Block)
	}
	return t
}

func inBlocks(ranks [][]int64, block int64) (rows [][]int64) {
	for _, one := range ranks {
		rank, parts := one[0], one[1:]
		if len(rows) == 0 || rows[len(rows)-1][0]/block != rank/block {
			rows = append(rows, slices.Concat([]int64{rank, rank, 1}, parts, parts, parts))
			continue
		}
		row, n := rows[len(rows)-1], len(parts)
		row[1], row[2] = rank, row[2]+1
		sums, least, most := row[3:], row[3+n:], row[3+2*n:]
		for i, value := range parts {
			sums[i], least[i], most[i] = sums[i]+value, min(least[i], value), max(most[i], value)
		}
	}
	return rows
}

func (t *Times) size() (bytes int) {
	for _, row := range t.Rows {
		bytes += arraySize(row)
	}
	return bytes
}
