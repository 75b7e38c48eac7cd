package timeline

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"
)

// Heat is the share of each kind in equal bins of time, which cover the Timeline's Whole.
type Heat struct {
	Start time.Duration `json:"start"`
	Bins  int           `json:"bins"`
	Width time.Duration `json:"width"`
	// Shares has a column for each kind, named by its number: row after row of bins, in thousandths.
	// Its computing includes the Stretches.
	Shares Table `json:"shares"`
	// Load has one column, load, laid out likewise: the calls that begin in the bin and their operations, rounded up.
	// A page is likely to have every call of a part whose load is within Room.
	Load Table `json:"load"`
	Room int   `json:"room"`
	// Threads says how many each row sums.
	Threads []int `json:"threads"`
}

const (
	// cellBytes is about what one bin of one row takes when several kinds vary.
	cellBytes    = 16
	mostHeatRows = 500
	mostBins     = 1 << 15
)

// A grid divides time at the multiples of a width, which is a power of two. So the bins of a grid
// add up exactly to those of any wider one, and a run can be summed before its length is known.
type grid struct {
	shift       int
	first, last int64
}

// gridOf returns the finest grid, from a shift on, that covers a span in so many bins.
func gridOf(span Span, bins, shift int) grid {
	for ; ; shift++ {
		if g := (grid{shift, int64(span[0]) >> shift, int64(span[1]-1) >> shift}); g.size() <= max(bins, 2) {
			return g
		}
	}
}

func (g grid) size() int { return int(g.last - g.first + 1) }

func (g grid) span() Span {
	return Span{time.Duration(g.first << g.shift), time.Duration((g.last + 1) << g.shift)}
}

// overlaps visits the bins that a span touches, with how much of it each holds.
func (g grid) overlaps(span Span, visit func(bin int64, length time.Duration)) {
	for span[0] < span[1] {
		bin := int64(span[0]) >> g.shift
		end := min(span[1], time.Duration((bin+1)<<g.shift))
		visit(bin, end-span[0])
		span[0] = end
	}
}

// bins sums the drawn calls of one run. It has room for so many bins, which it fills as a ring, so
// that the grid may grow at either end. When they run out, it joins neighbours.
type bins struct {
	*source
	grid
	room int
	// bands is by thread.
	bands []*band
	all   []band
}

// A band is the time of some neighbouring threads, by kind and bin. A kind that they never had is nil, as computing is.
// After the kinds comes their load.
type band [kindCount + 1][]float64

const load = kindCount

// binned returns the source's bins, or makes them from the calls that it has kept.
func (s *source) binned() *bins {
	if s.bins != nil {
		return s.bins
	}
	var lanes []*lane
	for i := range s.lanes {
		if s.lanes[i].selected {
			lanes = append(lanes, &s.lanes[i])
		}
	}
	groups := groupLanes(lanes, mostHeatRows, func(_, _ *lane) bool { return true })
	b := &bins{source: s, grid: grid{last: -1}, bands: make([]*band, len(s.lanes)), all: make([]band, len(groups))}
	b.room = min(max(Budget/cellBytes/max(len(groups), 1), 2), mostBins)
	for i, group := range groups {
		for _, l := range group {
			b.bands[l.Index] = &b.all[i]
			for c := range l.calls.all() {
				b.add((*call)(c))
			}
		}
	}
	return b
}

func (b *bins) add(c *call) {
	own, k, start := b.bands[c[callThread]], b.kinds[c[callStack]], time.Duration(c[callStart])
	span := Span{start, start + time.Duration(c[callLength])}
	if b.cover(span.within(b.window)); c[waitLength] > 0 {
		waiting, waited := Span{start, start + time.Duration(c[waitLength])}, c[lateSender]+c[lateReceiver]+c[collectiveWait]
		b.spread(&own[k], waiting, -waited)
		b.spread(&own[stalled], waiting, waited)
	}
	b.spread(&own[k], span, c[callLength]-c[callIdle])
	first := max(start, b.window[0])
	b.cover(Span{first, first + 1})
	b.spread(&own[load], Span{first, first + 1}, 1+c[callOps])
}

// spread adds an amount evenly over a span.
func (b *bins) spread(sums *[]float64, span Span, amount int64) {
	if *sums == nil {
		*sums = make([]float64, b.room)
	}
	density := float64(amount) / float64(span.length())
	b.overlaps(span.within(b.window), func(bin int64, length time.Duration) { (*sums)[b.slot(bin)] += density * float64(length) })
}

func (b *bins) slot(bin int64) int {
	slot := int(bin % int64(b.room))
	if slot < 0 {
		slot += b.room
	}
	return slot
}

// cover extends the grid over a span.
func (b *bins) cover(span Span) {
	old, covered := b.grid, b.span()
	if span[0] >= span[1] || span[0] >= covered[0] && span[1] <= covered[1] {
		return
	}
	if b.grid = gridOf(covered.including(span), b.room, old.shift); b.shift == old.shift {
		return
	}
	spare := make([]float64, b.room)
	for i := range b.all {
		for k, sums := range b.all[i] {
			if sums == nil {
				continue
			}
			clear(spare)
			for bin := old.first; bin <= old.last; bin++ {
				spare[b.slot(bin>>(b.shift-old.shift))] += sums[b.slot(bin)]
			}
			b.all[i][k], spare = spare, sums
		}
	}
}

// groupLanes gives each lane a row if there are few enough, and otherwise joins whole ranks of one job.
func groupLanes(lanes []*lane, rows int, mayPart func(a, b *lane) bool) (groups [][]*lane) {
	size := (len(lanes)-1)/rows + 1
	for first, i := 0, 1; i <= len(lanes); i++ {
		if i == len(lanes) || !lanes[i].sameJob(lanes[first]) ||
			(size == 1 || i-first >= size && lanes[i].Rank != lanes[i-1].Rank) && mayPart(lanes[i-1], lanes[i]) {
			groups, first = append(groups, lanes[first:i]), i
		}
	}
	return groups
}

func (l *lane) sameJob(other *lane) bool {
	return other != nil && l.source == other.source && l.Rank.Process.Job == other.Rank.Process.Job
}

// addHeat sums as finely as the budget allows.
func (t *Timeline) addHeat(ctx context.Context, sources []*source, lanes []*lane, budget int) (err error) {
	binned, shift := map[*source]*bins{}, 0
	for _, s := range sources {
		binned[s] = s.binned()
		shift = max(shift, binned[s].shift)
	}
	inOtherBands := func(a, b *lane) bool { return binned[a.source].bands[a.Index] != binned[b.source].bands[b.Index] }
	for cells := budget / cellBytes; ; cells /= 2 {
		groups := groupLanes(lanes, min(mostHeatRows, cells/mostHeatRows+1), inOtherBands)
		// A call of no length may begin at the very end.
		g := gridOf(Span{t.Whole[0], t.Whole[1] + 1}, min(cells/len(groups), mostBins), shift)
		t.Heat = &Heat{Start: g.span()[0], Bins: g.size(), Width: 1 << g.shift, Room: Budget / ampleBytes}
		t.Heat.pack(groups, binned, g)
		t.Rows, t.Path = nil, nil
		for _, group := range groups {
			row := t.rowOf(group[0])
			if len(group) > 1 {
				row.Last, row.Thread, row.Hung = int32(group[len(group)-1].Rank.Number), 0, 0
			}
			t.Rows, t.Heat.Threads = append(t.Rows, row), append(t.Heat.Threads, len(group))
		}
		if cells > 0 && jsonSize(t) > budget {
			continue
		}
		if t.Path, err = packBinnedPath(ctx, sources, groups, g); err != nil || cells == 0 || jsonSize(t) <= budget {
			return err
		}
	}
}

// pack takes the recorded time that no call has for computing.
func (h *Heat) pack(groups [][]*lane, binned map[*source]*bins, g grid) {
	var names []string
	for k := range int(kindCount) {
		names = append(names, strconv.Itoa(k))
	}
	shares, loads, sums := newPacker(names...), newPacker("load"), make([][len(band{})]float64, g.size())
	for _, group := range groups {
		clear(sums)
		b := binned[group[0].source]
		for i, l := range group {
			for _, span := range l.recorded() {
				g.overlaps(span, func(bin int64, length time.Duration) { sums[bin-g.first][computing] += float64(length) })
			}
			if i > 0 && b.bands[l.Index] == b.bands[group[i-1].Index] {
				continue
			}
			for k, own := range b.bands[l.Index] {
				for bin := b.first; own != nil && bin <= b.last; bin++ {
					cell := &sums[bin>>(g.shift-b.shift)-g.first]
					if cell[k] += own[b.slot(bin)]; kind(k) != load {
						cell[computing] -= own[b.slot(bin)]
					}
				}
			}
		}
		for _, cell := range sums {
			var values [kindCount]int64
			for k, sum := range cell[:kindCount] {
				values[k] = int64(math.Round(1000 * max(sum, 0) / float64(int64(len(group))<<g.shift)))
			}
			shares.add(values[:]...)
			loads.add(roundedUp(int64(cell[load])))
		}
	}
	h.Shares, h.Load = shares.table(), loads.table()
}

// roundedUp keeps three bits of a count, so that it packs well.
func roundedUp(count int64) int64 {
	dropped := max(bits.Len64(uint64(count))-3, 0)
	return (count + 1<<dropped - 1) >> dropped << dropped
}

// packBinnedPath gives each bin to the row that held most of the critical path in it, job by job.
func packBinnedPath(ctx context.Context, sources []*source, groups [][]*lane, g grid) (Table, error) {
	p, held := newPacker("row", "+start", "length"), make([]time.Duration, len(groups))
	var current int64
	var previous *lane
	flush := func() {
		if most := slices.Max(held); most > 0 {
			p.add(int64(slices.Index(held, most)), current<<g.shift, 1<<g.shift)
			clear(held)
		}
	}
	rows := map[*lane]int{}
	for row, group := range groups {
		for _, l := range group {
			rows[l] = row
		}
	}
	for _, s := range sources {
		err := s.eachLeg(ctx, func(l *lane, span Span) {
			row, shown := rows[l]
			for span = span.within(g.span()); shown && span[0] < span[1]; { // backwards, as the legs come
				bin := int64(span[1]-1) >> g.shift
				if bin != current || !l.sameJob(previous) {
					flush()
					current, previous = bin, l
				}
				start := max(span[0], time.Duration(bin<<g.shift))
				held[row], span[1] = held[row]+span[1]-start, start
			}
		})
		if err != nil {
			return nil, err
		}
	}
	flush()
	return p.table(), nil
}
