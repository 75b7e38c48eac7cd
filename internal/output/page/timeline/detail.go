package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
)

// Detail is every selected call. Other calls are referred to by their index, and -1 is none.
type Detail struct {
	// Calls has the Timeline's Count calls that are drawn, by row and start, and then those that are
	// only their partners. See packCalls for its columns.
	Calls Table `json:"calls"`
	// Others are the rows, numbered on from the Timeline's, of partners that are not selected.
	Others []Row `json:"others"`
	// Messages has the columns of packMessages.
	Messages Table `json:"messages"`
	// Recorded has the row, start and length of each stretch in which a thread was being recorded.
	Recorded Table `json:"recorded"`
	stacks
}

// The forms of a call.
const (
	wholeCall = iota
	runOfPolls
	neverReturned
	unrecorded
)

// mostDrawn bounds the messages, and the legs, that a browser must hold. Those that repeat pack too well for the budget to do so.
const mostDrawn = 2_000_000

// A ref names a call of one run. Its number is zero if there is none.
type ref struct{ thread, number int64 }

// A callList is some calls of one thread, which are neighbours in the Detail.
type callList struct {
	numbers []int64
	first   int
}

func (c *callList) find(number int64) (int, bool) {
	if len(c.numbers) == 0 || number < c.numbers[0] || number > c.numbers[len(c.numbers)-1] {
		return 0, false
	}
	if at := int(number - c.numbers[0]); at < len(c.numbers) && c.numbers[at] == number {
		return c.first + at, true
	}
	at, found := slices.BinarySearch(c.numbers, number)
	return c.first + at, found
}

// A detailer picks one run's part of a Detail from its notes.
type detailer struct {
	*source
	threads  []detailedThread
	messages rows
}

type detailedThread struct {
	// row indexes the Timeline's rows and then the Others, or is -1.
	row             int
	drawn, partners callList
	partnerCalls    rows
	sends           []send
}

func (d *detailer) isDrawn(c ref) bool {
	_, drawn := d.threads[c.thread].drawn.find(c.number)
	return drawn
}

func (d *detailer) addPartner(c ref) {
	if own := &d.threads[c.thread].partners; c.number != 0 && !d.isDrawn(c) && (len(own.numbers) == 0 || own.numbers[len(own.numbers)-1] != c.number) {
		own.numbers = append(own.numbers, c.number)
	}
}

// index returns a call's place in the Detail, or -1.
func (d *detailer) index(c ref) int64 {
	if at, found := d.threads[c.thread].drawn.find(c.number); found {
		return int64(at)
	} else if at, found := d.threads[c.thread].partners.find(c.number); found {
		return int64(at)
	}
	return -1
}

// addDetail reports whether the result fits.
func (t *Timeline) addDetail(ctx context.Context, sources []*source, lanes []*lane, budget int) (fits bool, err error) {
	t.Detail = &Detail{Others: []Row{}, stacks: newStacks()}
	var all []*detailer
	for _, s := range sources {
		all = append(all, &detailer{source: s, threads: slices.Repeat([]detailedThread{{row: -1}}, len(s.lanes))})
	}
	recorded, calls := newPacker("+row", "+start", "length"), 0
	for row, l := range lanes {
		own := &all[slices.Index(sources, l.source)].threads[l.Index]
		own.row, own.drawn.first, t.Rows = row, calls, append(t.Rows, t.rowOf(l))
		for c := range l.calls.all() {
			own.drawn.numbers, calls = append(own.drawn.numbers, c[callNumber]), calls+1
		}
		for _, span := range l.recorded() {
			recorded.add(int64(row), int64(span[0]), int64(span.length()))
		}
	}
	path, legs := newPacker("row", "+start", "length"), 0
	for _, d := range all {
		if err := d.pickMessages(ctx, t); err != nil {
			return false, err
		}
		if calls, err = d.pickPartners(ctx, t, calls); err != nil {
			return false, err
		}
	}
	t.Detail.Calls, t.Detail.Messages, t.Detail.Recorded = t.Detail.packCalls(all), packMessages(all), recorded.table()
	if jsonSize(t) > budget {
		return false, nil
	}
	for _, d := range all {
		err = cmp.Or(err, d.eachLeg(ctx, func(l *lane, span Span) {
			if row := d.threads[l.Index].row; row >= 0 && row < len(lanes) && legs <= mostDrawn {
				path.add(int64(row), int64(span[0]), int64(span.length()))
				legs++
			}
		}))
	}
	t.Path = path.table()
	return legs <= mostDrawn && jsonSize(t) <= budget, err
}

// pickPartners finds the calls that the drawn ones waited for or had messages with, and places them after so many others.
func (d *detailer) pickPartners(ctx context.Context, t *Timeline, calls int) (int, error) {
	for i := range d.lanes {
		for c := range d.lanes[i].calls.all() {
			d.addPartner(ref{c[causeThread], c[causeNumber]})
		}
	}
	for i := range d.threads {
		slices.Sort(d.threads[i].partners.numbers)
		d.threads[i].partners.numbers = slices.Compact(d.threads[i].partners.numbers)
	}
	err := d.notes.unselected.read(ctx, func(c []int64) {
		own := &d.threads[c[callThread]]
		if _, found := own.partners.find(c[callNumber]); found {
			own.partnerCalls.add(c...)
		}
	})
	for i := range d.threads {
		own := &d.threads[i]
		own.partners = callList{own.partners.numbers[:0], calls}
		for c := range own.partnerCalls.all() {
			own.partners.numbers, calls = append(own.partners.numbers, c[callNumber]), calls+1
		}
		if own.row < 0 && len(own.partners.numbers) > 0 {
			own.row, t.Detail.Others = len(t.Rows)+len(t.Detail.Others), append(t.Detail.Others, t.rowOf(&d.lanes[i]))
		}
	}
	return calls, err
}

// packCalls gives idle, the time between a run's polls; the three kinds of waiting; stretch, by which the
// wait's span exceeds their sum; and cause, counted from the call itself, so that zero is none.
// So it is for file, which is one more than an index of Texts, and target, one more than a rank.
func (detail *Detail) packCalls(all []*detailer) Table {
	p, index := newPacker("+row", "+start", "length", "idle", "site", "form", "sender", "receiver", "collective", "stretch", "cause", "file", "target"), int64(0)
	for _, drawn := range [...]bool{true, false} {
		for _, d := range all {
			for i := range d.threads {
				calls := &d.threads[i].partnerCalls
				if drawn {
					calls = &d.lanes[i].calls
				}
				for c := range calls.all() {
					var cause, file int64
					if c[callFile] != 0 {
						file = 1 + int64(detail.text(d.run.Comm(experiment.CommID(c[callFile])).Name))
					}
					if at := d.index(ref{c[causeThread], c[causeNumber]}); drawn && at >= 0 {
						cause = at - index
					}
					p.add(int64(d.threads[i].row), c[callStart], c[callLength], c[callIdle], int64(detail.site(d.source, experiment.StackID(c[callStack]))), c[callForm],
						c[lateSender], c[lateReceiver], c[collectiveWait], c[waitLength]-c[lateSender]-c[lateReceiver]-c[collectiveWait], cause, file, c[callTarget])
					index++
				}
			}
		}
	}
	return p.table()
}
