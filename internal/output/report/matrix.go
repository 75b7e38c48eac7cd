package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/table"
)

// matrix is the traffic between pairs of ranks, of whatever kind.
type matrix map[[2]experiment.Rank]traffic

type traffic struct{ messages, bytes int64 }

func (m matrix) add(from, to experiment.Rank, bytes int64) {
	pair := [2]experiment.Rank{from, to}
	m[pair] = traffic{m[pair].messages + 1, m[pair].bytes + bytes}
}

// table lists the pairs in order of rank. A limit keeps those with the most bytes.
func (m matrix) table(title string, limit int) *table.Table {
	t := &table.Table{Title: title, Columns: []table.Column{
		{Key: "from", Title: "From", Kind: table.Number}, {Key: "to", Title: "To", Kind: table.Number},
		{Key: "messages", Title: "Messages", Kind: table.Count}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
	}}
	pairs := slices.SortedFunc(maps.Keys(m), func(a, b [2]experiment.Rank) int { return slices.Compare(a[:], b[:]) })
	if limit > 0 && limit < len(pairs) {
		slices.SortStableFunc(pairs, func(a, b [2]experiment.Rank) int { return cmp.Compare(m[b].bytes, m[a].bytes) })
		pairs, t.Title = pairs[:limit], title+", the pairs with the most bytes"
	}
	for _, pair := range pairs {
		t.Add(int64(pair[0]), int64(pair[1]), m[pair].messages, m[pair].bytes)
	}
	return t
}
