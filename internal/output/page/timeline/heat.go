package timeline

import (
	"math"
	"strconv"
	"time"
)

// Heat is the share of each kind in equal bins of time, which begin with the Timeline's Whole.
type Heat struct {
	Bins  int           `json:"bins"`
	Width time.Duration `json:"width"`
	// Shares has a column for each kind, named by its number: row after row of bins, in thousandths.
	Shares Table `json:"shares"`
}

const (
	// cellBytes is about what one bin of one row takes when several kinds vary.
	cellBytes    = 16
	mostHeatRows = 500
	mostBins     = 1 << 15
)

func (t *Timeline) addHeat(sources []*source, lanes []*lane, cells int) {
	groups := groupLanes(lanes, min(mostHeatRows, cells/mostHeatRows+1))
	h := &Heat{Bins: min(max(cells/len(groups), 1), mostBins)}
	h.Width = (t.Whole.length()-1)/time.Duration(h.Bins) + 1
	h.Bins = int((t.Whole.length()-1)/h.Width) + 1

	var names []string
	for k := range int(kindCount) {
		names = append(names, strconv.Itoa(k))
	}
	shares := newPacker(names...)
	b := binner{whole: t.Whole, width: h.Width, sums: make([][kindCount]float64, h.Bins)}
	t.Rows = nil
	for row, group := range groups {
		clear(b.sums)
		for _, l := range group {
			l.row = row
			b.addLane(l)
		}
		for _, sums := range b.sums {
			var values [kindCount]int64
			for k, sum := range sums {
				values[k] = int64(math.Round(1000 * max(sum, 0) / float64(h.Width) / float64(len(group))))
			}
			shares.add(values[:]...)
		}
		t.Rows = append(t.Rows, rowOf(group))
	}
	h.Shares = shares.table()
	t.Heat, t.Path = h, b.packPath(sources)
}

// groupLanes gives each lane a row if there are few enough, and otherwise joins whole ranks of one job.
func groupLanes(lanes []*lane, rows int) (groups [][]*lane) {
	size := (len(lanes)-1)/rows + 1
	for first, i := 0, 1; i <= len(lanes); i++ {
		if i == len(lanes) || size == 1 || !lanes[i].sameJob(lanes[first]) || i-first >= size && lanes[i].Rank != lanes[i-1].Rank {
			groups, first = append(groups, lanes[first:i]), i
		}
	}
	return groups
}

func rowOf(group []*lane) Row {
	row := group[0].asRow()
	if len(group) > 1 {
		row.Last, row.Thread = int32(group[len(group)-1].Rank), 0
	}
	return row
}

// A binner adds up one row's time by bin and kind.
type binner struct {
	whole Span
	width time.Duration
	sums  [][kindCount]float64
}

// overlaps visits the bins that a span touches, with how much of it each holds.
func (b *binner) overlaps(span Span, visit func(bin int, length time.Duration)) {
	for span = span.within(b.whole); span[0] < span[1]; {
		bin := (span[0] - b.whole[0]) / b.width
		end := min(span[1], b.whole[0]+(bin+1)*b.width)
		visit(int(bin), end-span[0])
		span[0] = end
	}
}

// move takes an amount, spread evenly over a span, from one kind and gives it to another.
func (b *binner) move(span Span, amount time.Duration, from, to kind) {
	density := float64(amount) / float64(span.length())
	b.overlaps(span, func(bin int, length time.Duration) {
		b.sums[bin][from] -= density * float64(length)
		b.sums[bin][to] += density * float64(length)
	})
}

func (b *binner) addLane(l *lane) {
	for _, span := range l.recorded() {
		b.overlaps(span, func(bin int, length time.Duration) { b.sums[bin][computing] += float64(length) })
	}
	for i, call := range l.calls {
		if l.chosen[i] {
			b.move(Span{call.Start, call.End}, call.Busy, computing, l.source.kinds[call.Stack])
		}
	}
	for _, wait := range l.waits {
		if call := l.calls[wait.Call.Call]; l.chosen[wait.Call.Call] {
			b.move(Span{call.Start, wait.Until}, wait.Length(), l.source.kinds[call.Stack], stalled)
		}
	}
}

// packPath gives each bin to the row that held most of the critical path in it, job by job.
func (b *binner) packPath(sources []*source) Table {
	p := newPacker("row", "+start", "length")
	held, current, group := map[int]time.Duration{}, -1, ""
	flush := func() {
		best := -1
		for row, length := range held {
			if best < 0 || length > held[best] || length == held[best] && row < best {
				best = row
			}
		}
		if clear(held); best >= 0 {
			p.add(int64(best), int64(b.whole[0])+int64(current)*int64(b.width), int64(b.width))
		}
	}
	for _, s := range sources {
		for _, leg := range s.legs {
			l := s.lanes[leg.Thread]
			b.overlaps(Span{leg.Start, leg.End}, func(bin int, length time.Duration) {
				if bin != current || l.group != group {
					flush()
					current, group = bin, l.group
				}
				if l.chosen != nil {
					held[l.row] += length
				}
			})
		}
		flush()
	}
	return p.table()
}
