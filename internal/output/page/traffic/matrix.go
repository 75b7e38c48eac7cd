package traffic

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/analysis/counts"
)

// Matrix is the messages between ranks, or between blocks of them.
type Matrix struct {
	Missing string `json:"missing"`
	// Block is how many neighbouring ranks are summed. It is a power of two, so that the page
	// can bring two sides to the same blocks.
	Block int64  `json:"block"`
	Cells []cell `json:"cells"`
	// Where ranks are summed, these have the single pairs with the most of each, in order.
	MostMessages []cell `json:"mostMessages"`
	MostBytes    []cell `json:"mostBytes"`
	// Astray counts the messages whose receiver has no rank in the job, or is not known.
	Astray int64 `json:"astray"`
}

// cell is the first ranks of the sending and the receiving block, the messages, and their bytes.
type cell [4]int64

// mostPairs bounds the single pairs that are kept beside blocks, for each measure.
const mostPairs = 50

func emptyMatrix(missing string) Matrix {
	return Matrix{Missing: missing, Block: 1, Cells: []cell{}, MostMessages: []cell{}, MostBytes: []cell{}}
}

// newMatrix takes the smallest blocks that fit the budget.
func newMatrix(pairs iter.Seq[counts.Pair], budget int) Matrix {
	m := emptyMatrix("")
	for !m.fill(pairs, budget-arraysSize(m.MostMessages, m.MostBytes)) {
		if m.Block == 1 {
			m.MostMessages, m.MostBytes = busiest(pairs, 2), busiest(pairs, 3)
		}
		m.Block, m.Cells, m.Astray = 2*m.Block, m.Cells[:0], 0
	}
	return m
}

// busiest returns the pairs with the most in one place of a cell.
func busiest(pairs iter.Seq[counts.Pair], measure int) []cell {
	most := []cell{}
	for p := range pairs {
		c, at := cell{int64(p.From), int64(p.To), p.Messages, p.Bytes}, len(most)
		for at > 0 && most[at-1][measure] < c[measure] {
			at--
		}
		if at < mostPairs && p.From >= 0 && p.To >= 0 {
			most = slices.Insert(most[:min(len(most), mostPairs-1)], at, c)
		}
	}
	return most
}

// fill sums the pairs, a row of blocks at a time, and gives up as soon as they do not fit.
func (m *Matrix) fill(pairs iter.Seq[counts.Pair], budget int) (fits bool) {
	// The row at hand is Cells[row:], and places finds its cells by receiving block.
	row, places := 0, map[int64]int{}
	endRow := func() (fits bool) {
		slices.SortFunc(m.Cells[row:], func(a, b cell) int { return cmp.Compare(a[1], b[1]) })
		for ; row < len(m.Cells); row++ {
			budget -= arraySize(m.Cells[row][:])
		}
		clear(places)
		return budget >= 0 || len(m.Cells) <= 1
	}
	for p := range pairs {
		if p.From < 0 || p.To < 0 {
			m.Astray += p.Messages
			continue
		}
		from, to := int64(p.From)&-m.Block, int64(p.To)&-m.Block
		if row < len(m.Cells) && m.Cells[row][0] != from && !endRow() {
			return false
		}
		at, known := places[to]
		if !known {
			at, m.Cells = len(m.Cells), append(m.Cells, cell{from, to})
			places[to] = at
		}
		m.Cells[at][2] += p.Messages
		m.Cells[at][3] += p.Bytes
	}
	return endRow()
}

func (m *Matrix) size() int { return arraysSize(m.Cells, m.MostMessages, m.MostBytes) }

func arraysSize(lists ...[]cell) (bytes int) {
	for _, cells := range lists {
		for i := range cells {
			bytes += arraySize(cells[i][:])
		}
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
