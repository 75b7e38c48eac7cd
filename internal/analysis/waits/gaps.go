package waits

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// The time between two calls is divided among the clock samples taken there. Most gaps are too short
// to hold one. But a loop passes between the same two call sites many times, and the samples of all those
// gaps together say what runs there. So such a gap is kept under its kind, and named when the run is over.

// A gapKind is the code between two call sites.
type gapKind struct{ after, before experiment.StackID }

// poolKey is a kind of gap on one thread and, where samples are added up, one of their stacks.
type poolKey struct {
	thread int32
	kind   key
	stack  experiment.StackID
}

// A pool is what the samples say of all gaps of one kind on one thread.
type pool struct {
	kind key
	// stacks has each with the time of the samples up to and including its own.
	stacks []keyTime
}

type gaps struct {
	interval time.Duration
	// kinds begins at key firstKind. usual guesses, by the stack before a gap, its key.
	firstKind key
	kinds     []gapKind
	keys      map[gapKind]key
	usual     []key
	// sampled is the time of the samples. spans has the length and the sampled time of the gaps that have no key of their kind.
	sampled map[poolKey]time.Duration
	spans   map[poolKey][2]time.Duration
	pools   [][]pool // by thread, in order of kind
}

func newGaps(e *experiment.Experiment) gaps {
	return gaps{
		interval: e.Manifest.Settings.Interval, firstKind: key(e.StackCount()), keys: map[gapKind]key{}, usual: make([]key, e.StackCount()),
		sampled: map[poolKey]time.Duration{}, spans: map[poolKey][2]time.Duration{},
	}
}

func (g *gaps) keyOf(kind gapKind) key {
	guess := &g.usual[kind.after]
	if *guess == 0 || g.kinds[*guess-g.firstKind] != kind {
		if *guess = g.keys[kind]; *guess == 0 {
			*guess = g.firstKind + key(len(g.kinds))
			g.keys[kind], g.kinds = *guess, append(g.kinds, kind)
		}
	}
	return *guess
}

// A sample stands for some time before it: elapsed if its process was watched, and else CPU time.
// Many of one stack may be folded into one.
type sample struct {
	at, length time.Duration
	stack      experiment.StackID
}

// sampling is a thread's samples outside MPI since its latest call.
type sampling struct {
	samples []sample
	// slowdowns has, for some recent neighbouring samples, the elapsed time that their CPU time took, in percent.
	slowdowns []uint16
}

func (s *sampling) addSample(next sample) {
	const mostSlowdowns, leastFolded = 128, 1 << 12
	if n := len(s.samples); n > 0 && next.length > 0 {
		percent := min(100*(next.at-s.samples[n-1].at)/next.length, math.MaxUint16)
		s.slowdowns = append(s.slowdowns[max(len(s.slowdowns)+1-mostSlowdowns, 0):], uint16(percent))
	}
	if n := len(s.samples); n >= leastFolded && n == cap(s.samples) {
		s.fold()
	}
	s.samples = append(s.samples, next)
}

// fold bounds the samples of a long gap, at the price of their order.
func (s *sampling) fold() {
	places, folded := map[experiment.StackID]int{}, []sample(nil)
	for _, one := range s.samples {
		if at, known := places[one.stack]; known {
			folded[at].length += one.length
		} else {
			places[one.stack], folded = len(folded), append(folded, one)
		}
	}
	s.samples = slices.Grow(folded, len(folded))
}

// takeSamples returns those up to a moment.
func (s *sampling) takeSamples(until time.Duration) (taken []sample) {
	n := 0
	for n < len(s.samples) && s.samples[n].at <= until {
		n++
	}
	taken, s.samples = s.samples[:n], s.samples[n:]
	return taken
}

// awake returns the part of a gap that its samples, of so much CPU time, can account for. That is all
// of it unless it is far longer than they explain, as in sleep or I/O. A shared core spaces all samples
// out, and a sleep only a few, so the median spacing tells them apart.
func (s *sampling) awake(length, cpu, interval time.Duration) time.Duration {
	const fewestSlowdowns = 5
	most, percent := cpu+cpu/2+2*interval, time.Duration(100)
	if length > most && len(s.slowdowns) >= fewestSlowdowns {
		percent = max(percent, time.Duration(slices.Sorted(slices.Values(s.slowdowns))[len(s.slowdowns)/2]))
	}
	if length <= most*percent/100 {
		return length
	}
	return cpu * percent / 100
}

// addGap extends a thread's history up to the start of a call.
func (h *History) addGap(thread int32, end time.Duration, call experiment.StackID) {
	l, owner := &h.lines[thread], h.Threads[thread]
	samples, after := l.takeSamples(end), l.previous
	if l.previous = call; !l.began {
		l.began, l.first, l.start, l.born = true, call, min(owner.Rank.Process.Start+owner.Rank.Shift, end), end
		h.begin(thread, l.start)
		if l.thread, l.now = thread, l.start; len(samples) > 0 {
			l.born = max(samples[0].at-samples[0].length, l.start)
		}
		if owner != owner.Rank.Threads[0] {
			h.extend(l, key(h.caller(call)), l.born)
		}
	}
	length := end - l.now
	switch {
	case length <= 0:
		return
	case after == 0 || owner.Samples == nil:
	case len(samples) == 0 && length <= 2*h.interval:
		h.extend(l, h.keyOf(gapKind{after, call}), end)
		return
	default:
		at := poolKey{thread: thread, kind: h.keyOf(gapKind{after, call})}
		span := h.spans[at]
		for _, s := range samples {
			// A sample that reaches far back says little more of this gap than any other.
			weight := min(s.length, length+2*h.interval)
			h.sampled[poolKey{thread, at.kind, cmp.Or(s.stack, h.caller(call))}] += weight
			span[1] += weight
		}
		h.spans[at] = [2]time.Duration{span[0] + length, span[1]}
	}
	h.addComputing(l, end, samples, h.caller(call))
}

// addComputing divides a line's time up to a moment among samples, by their lengths. What they do not explain goes to the caller.
func (h *History) addComputing(l *line, end time.Duration, samples []sample, caller experiment.StackID) {
	var cpu, seen time.Duration
	for _, s := range samples {
		cpu += s.length
	}
	if start := l.now; cpu > 0 && end > start {
		computing := l.awake(end-start, cpu, h.interval)
		for i, s := range samples {
			if seen += s.length; i+1 == len(samples) || samples[i+1].stack != s.stack {
				h.extend(l, key(cmp.Or(s.stack, caller)), start+replay.Prorate(computing, seen, cpu))
			}
		}
	}
	h.extend(l, key(caller), end)
}

// closeGaps makes the pools. There is none where such gaps are mostly not computing, as in sleep.
func (h *History) closeGaps() {
	const mostSharing = 8 // processes on one core, which stretch a gap as sleep would
	for thread := range h.lines {
		for _, sum := range h.books[thread].sums {
			at := poolKey{thread: int32(thread), kind: sum.key}
			if span, sampled := h.spans[at]; sampled {
				h.spans[at] = [2]time.Duration{span[0] + sum.time, span[1]}
			}
		}
		h.books[thread].sums = nil
	}
	h.pools = make([][]pool, len(h.lines))
	for _, at := range slices.SortedFunc(maps.Keys(h.sampled), func(a, b poolKey) int {
		return cmp.Or(cmp.Compare(a.thread, b.thread), cmp.Compare(a.kind, b.kind), cmp.Compare(h.paths[a.stack], h.paths[b.stack]), cmp.Compare(a.stack, b.stack))
	}) {
		if span := h.spans[poolKey{thread: at.thread, kind: at.kind}]; span[1]*mostSharing < span[0] {
			continue
		}
		own := &h.pools[at.thread]
		if len(*own) == 0 || (*own)[len(*own)-1].kind != at.kind {
			*own = append(*own, pool{kind: at.kind})
		}
		p := &(*own)[len(*own)-1]
		p.stacks = append(p.stacks, keyTime{key(at.stack), p.samples() + h.sampled[at]})
	}
	h.sampled, h.spans, h.keys, h.usual = nil, nil, nil, nil
}

func (p *pool) samples() time.Duration {
	if len(p.stacks) == 0 {
		return 0
	}
	return p.stacks[len(p.stacks)-1].time
}

// name gives time under a key to stacks. A kind of gap is divided as its samples are. To save work,
// a chance from 1 up draws one sample for a short time; two threads that draw alike get like stacks.
func (h *History) name(thread int32, sum keyTime, chance uint32, give func(experiment.StackID, time.Duration)) {
	if sum.key < h.firstKind {
		give(experiment.StackID(sum.key), sum.time)
		return
	}
	own := h.pools[thread]
	at := sort.Search(len(own), func(i int) bool { return own[i].kind >= sum.key })
	if at == len(own) || own[at].kind != sum.key {
		give(h.caller(h.kinds[sum.key-h.firstKind].before), sum.time)
		return
	}
	stacks, samples := own[at].stacks, own[at].samples()
	if chance != 0 && sum.time <= 2*h.interval {
		drawn := replay.Prorate(samples, time.Duration(chance), math.MaxUint32+1)
		give(experiment.StackID(stacks[sort.Search(len(stacks), func(i int) bool { return stacks[i].time > drawn })].key), sum.time)
		return
	}
	var given time.Duration
	for _, s := range stacks {
		if due := replay.Prorate(sum.time, s.time, samples); due > given {
			give(experiment.StackID(s.key), due-given)
			given = due
		}
	}
}
