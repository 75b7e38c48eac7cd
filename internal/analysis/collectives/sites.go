package collectives

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/words"
)

// Name is a collective function and the line of the program that calls it.
type Name struct{ Function, Caller string }

// Site sums up the collectives called at one line. Sizes and traffic are those of the kept calls of the
// selected ranks. Ranks and Rounds are the most of any collective with such a call, taken whole.
type Site struct {
	Name
	// Calls counts a collective once for all its ranks.
	Calls         int64
	Ranks, Rounds int
	// Least and Most are the sizes that the program gave.
	Least, Most int64
	// Messages and Bytes were sent inside.
	Messages, Bytes int64
	// Unseen is set if some call must have moved messages, and shows none.
	Unseen bool

	// led divides Calls by the lowest rank that made each here, which is their order.
	led []lead
}

type lead struct {
	run   *run.Run
	rank  *replay.Rank
	calls int64
}

// A siteFinder knows the site of each stack.
type siteFinder struct {
	*run.Run
	byName  map[Name]*Site
	byStack []*Site
}

func newSiteFinder(r *run.Run) *siteFinder {
	return &siteFinder{r, map[Name]*Site{}, make([]*Site, r.StackCount())}
}

func (f *siteFinder) at(stack experiment.StackID) *Site {
	if f.byStack[stack] == nil {
		name, frames := Name{functionOf(f.Experiment, stack), experiment.UnknownFunction}, f.Leaf(stack)
		for above := f.Parent(stack); len(frames) < 2 && above != 0; above = f.Parent(above) {
			frames = slices.Concat(frames, f.Leaf(above))
		}
		if len(frames) > 1 {
			name.Caller = words.Place(frames[1].Function, frames[1].File, frames[1].Line)
		}
		if f.byName[name] == nil {
			f.byName[name] = &Site{Name: name, Least: math.MaxInt64}
		}
		f.byStack[stack] = f.byName[name]
	}
	return f.byStack[stack]
}

// of returns the site at which a part counts, or nil.
func (f *siteFinder) of(p *part) *Site {
	if !p.collective || !p.start.kept || !f.Selected.Has(p.rank.Number) {
		return nil
	}
	return f.at(p.start.Stack)
}

// BySite is the analysis behind Sites.
var BySite = &run.Analysis[map[Name]*Site]{Selective: true, Needs: []run.Need{judged}, Listen: func(r *run.Run) (replay.Listener, run.Finish[map[Name]*Site]) {
	var shape rounds
	// counted has the sites at which the present collective has been counted.
	sites, counted := newSiteFinder(r), map[*Site]bool{}
	j := newJoiner(r, func(parts []*part) {
		clear(counted)
		rounds := 0
		for _, p := range parts {
			site := sites.of(p)
			if site == nil {
				continue
			}
			if len(counted) == 0 {
				rounds = shape.count(parts, nil)
			}
			if site.addPart(r.Experiment, p); !counted[site] {
				counted[site] = true
				site.addCall(r, p.rank, len(parts), rounds)
			}
		}
	})
	return replay.Listener{Details: true, Paired: j.Paired, Collective: j.Collective}, func(context.Context) (map[Name]*Site, error) {
		j.flush()
		return sites.byName, nil
	}
}}

func (s *Site) addPart(e *experiment.Experiment, p *part) {
	s.Least, s.Most = min(s.Least, p.bytes), max(s.Most, p.bytes)
	s.Unseen = s.Unseen || p.completed && p.silent(e)
	for _, end := range p.ends {
		if end.sent {
			s.Messages, s.Bytes = s.Messages+1, s.Bytes+end.bytes
		}
	}
}

func (s *Site) addCall(r *run.Run, leader *replay.Rank, ranks, rounds int) {
	s.Calls, s.Ranks, s.Rounds = s.Calls+1, max(s.Ranks, ranks), max(s.Rounds, rounds)
	at, found := slices.BinarySearchFunc(s.led, leader.Index, func(l lead, index int) int { return cmp.Compare(l.rank.Index, index) })
	if !found {
		s.led = slices.Insert(s.led, at, lead{run: r, rank: leader})
	}
	s.led[at].calls++
}

func (s Site) plus(other *Site) *Site {
	s.Calls, s.Messages, s.Bytes = s.Calls+other.Calls, s.Messages+other.Messages, s.Bytes+other.Bytes
	s.Ranks, s.Rounds, s.Unseen = max(s.Ranks, other.Ranks), max(s.Rounds, other.Rounds), s.Unseen || other.Unseen
	s.Least, s.Most, s.led = min(s.Least, other.Least), max(s.Most, other.Most), slices.Concat(s.led, other.led)
	return &s
}

// Sites returns the sites of all the runs, those that sent the most bytes first.
func Sites(ctx context.Context, runs []*run.Run) ([]*Site, error) {
	all := map[Name]*Site{}
	for _, r := range runs {
		own, err := BySite.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		for name, site := range own {
			if earlier := all[name]; earlier != nil {
				site = earlier.plus(site)
			}
			all[name] = site
		}
	}
	// Calls such as MPI_Finalize are collective too, and move no data of the program's.
	maps.DeleteFunc(all, func(_ Name, s *Site) bool { return s.Most == 0 && s.Messages == 0 && !s.Unseen })
	return slices.SortedFunc(maps.Values(all), func(a, b *Site) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Caller, b.Caller))
	}), nil
}

// Shape is the traffic inside one collective.
type Shape struct {
	Ranks, Rounds int
	Hops          []Hop
}

// Shape replays as far as one of the site's Calls, counted from 1.
func (s *Site) Shape(ctx context.Context, call int64) (Shape, error) {
	led := s.led
	for ; call > led[0].calls; led = led[1:] {
		call -= led[0].calls
	}
	r := led[0].run
	f := &shapeFinder{sites: newSiteFinder(r), name: s.Name, leader: led[0].rank, left: call, whole: map[int64]*Shape{}}
	j := newJoiner(r, f.addParts)
	err := r.Play(ctx, replay.Listener{Details: true, Collective: j.Collective, Err: f.enough, Paired: func(e *replay.Event) {
		f.addCall(e)
		j.Paired(e)
	}})
	if err == nil && f.left > 0 {
		j.flush()
	}
	return f.found, err
}

// A shapeFinder counts the collectives that a rank leads at a site, in the order of its calls, which need not be the one in which they end.
type shapeFinder struct {
	sites  *siteFinder
	name   Name
	leader *replay.Rank
	left   int64
	// begun has the ids of the rank's collectives at the site that are yet to be counted. Those that are
	// over are in whole, with no shape if a lower rank leads them.
	begun []int64
	whole map[int64]*Shape
	found Shape
	rounds
}

func (f *shapeFinder) enough() error {
	if f.left == 0 {
		return replay.ErrEnough
	}
	return nil
}

func (f *shapeFinder) addCall(e *replay.Event) {
	if f.left == 0 || !e.Kept || f.sites.Threads[e.Thread].Rank != f.leader {
		return
	}
	for i := range e.Ops {
		if op := &e.Ops[i]; op.Kind == experiment.OpCollective && f.sites.at(e.Stack).Name == f.name {
			f.begun = append(f.begun, op.CollectiveID())
		}
	}
}

func (f *shapeFinder) addParts(parts []*part) {
	isHere := func(p *part) bool { site := f.sites.of(p); return site != nil && site.Name == f.name }
	own := find(parts, f.leader.Number)
	if f.left == 0 || own < 0 || parts[own].rank != f.leader || !isHere(parts[own]) {
		return
	}
	var shape *Shape
	if !slices.ContainsFunc(parts[:own], isHere) {
		// It can be the one only if enough others are before it.
		if shape = new(Shape); int64(len(f.begun)) >= f.left {
			shape.Ranks = len(parts)
			shape.Rounds = f.count(parts, func(hop Hop) { shape.Hops = append(shape.Hops, hop) })
		}
	}
	f.whole[parts[own].id] = shape
	for ; len(f.begun) > 0 && f.left > 0; f.begun = f.begun[1:] {
		shape, over := f.whole[f.begun[0]]
		if !over {
			return
		}
		if delete(f.whole, f.begun[0]); shape != nil {
			f.left, f.found = f.left-1, *shape
		}
	}
}
