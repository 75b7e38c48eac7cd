package traffic

import (
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/output/table"
)

// Matrix is the messages between ranks, or between blocks of them.
type Matrix struct {
	Missing string `json:"missing"`
	// Block is how many neighbouring ranks are summed. It is a power of two, so that the page
	// can bring two sides to the same blocks.
	Block int64  `json:"block"`
	Cells []cell `json:"cells"`
	// Astray counts the messages to processes that have no rank in the job.
	Astray int64 `json:"astray"`
}

// cell is the first ranks of the sending and the receiving block, the messages, and their bytes.
type cell [4]int64

func newMatrix(pairs *table.Table, budget int) Matrix {
	m := Matrix{Block: 1, Cells: make([]cell, 0, len(pairs.Rows))}
	from, to, messages, bytes := column(pairs, "from"), column(pairs, "to"), column(pairs, "messages"), column(pairs, "bytes")
	for _, row := range pairs.Rows {
		if from(row) < 0 || to(row) < 0 {
			m.Astray += messages(row)
		} else {
			m.Cells = append(m.Cells, cell{from(row), to(row), messages(row), bytes(row)})
		}
	}
	for len(m.Cells) > 1 && m.size() > budget {
		m.coarsen()
	}
	return m
}

// coarsen doubles the blocks.
func (m *Matrix) coarsen() {
	m.Block *= 2
	for i := range m.Cells {
		m.Cells[i][0] &= -m.Block
		m.Cells[i][1] &= -m.Block
	}
	slices.SortFunc(m.Cells, func(a, b cell) int { return slices.Compare(a[:2], b[:2]) })
	merged := m.Cells[:1]
	for _, c := range m.Cells[1:] {
		if last := &merged[len(merged)-1]; last[0] == c[0] && last[1] == c[1] {
			last[2], last[3] = last[2]+c[2], last[3]+c[3]
		} else {
			merged = append(merged, c)
		}
	}
	m.Cells = merged
}

func (m *Matrix) size() (bytes int) {
	for i := range m.Cells {
		bytes += arraySize(m.Cells[i][:])
	}
	return bytes
}

// arraySize returns the bytes of a JSON array and the comma after it.
func arraySize(numbers []int64) int {
	bytes := 2
	var digits [20]byte
	for _, n := range numbers {
		bytes += len(strconv.AppendInt(digits[:0], n, 10)) + 1
	}
	return bytes
}
