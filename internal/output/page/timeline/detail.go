package timeline

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// Detail is every selected call. Other calls are referred to by their index, and -1 is none.
type Detail struct {
	// Calls has the Timeline's Count calls that are drawn, by row and start, and then those that are
	// only their partners. See packCalls for its columns.
	Calls Table `json:"calls"`
	// Others are the rows, numbered on from the Timeline's, of partners that are not selected.
	Others []Row `json:"others"`
	// Messages has the columns of newMessagePacker.
	Messages Table `json:"messages"`
	// Recorded has the row, start and length of each stretch in which a thread was being recorded.
	Recorded Table `json:"recorded"`
	// Samples has the row, time, CPU time and function, which indexes Texts, of clock samples outside MPI.
	Samples Table `json:"samples"`
	stacks
}

// The forms of a call.
const (
	wholeCall = iota
	runOfPolls
	neverReturned
	unrecorded
)

// A detailer numbers calls as they are first referred to.
type detailer struct {
	*Detail
	rows, messages int
	calls          []laneCall
}

type laneCall struct {
	lane *lane
	call int
}

func (t *Timeline) addDetail(ctx context.Context, sources []*source, lanes []*lane, budget int) error {
	d := detailer{Detail: &Detail{Others: []Row{}, stacks: newStacks()}, rows: len(lanes)}
	recorded := newPacker("+row", "+start", "length")
	t.Rows = nil
	for row, l := range lanes {
		l.row, t.Rows = row, append(t.Rows, l.asRow())
		for call, chosen := range l.chosen {
			if chosen {
				d.number(l, call)
			}
		}
		for _, span := range l.recorded() {
			recorded.add(int64(row), int64(span[0]), int64(span.length()))
		}
	}
	messages := newMessagePacker()
	for _, s := range sources {
		d.addMessages(messages, s)
		if err := d.addInnerMessages(ctx, messages, s, t); err != nil {
			return err
		}
	}
	d.Calls, d.Messages, d.Recorded = d.packCalls(t.Count), messages.table(), recorded.table()
	const bytesPerSample = 50 // which leaves most of the budget to calls
	d.Samples = d.packSamples(lanes, budget/bytesPerSample, t)
	t.Detail, t.Path = d.Detail, packPath(sources, len(lanes))
	return ctx.Err()
}

func (d *detailer) number(l *lane, call int) int64 {
	if l.numbers == nil {
		l.numbers = make([]int32, len(l.calls))
	}
	if l.row < 0 {
		l.row, d.Others = d.rows+len(d.Others), append(d.Others, l.asRow())
	}
	if l.numbers[call] == 0 {
		d.calls = append(d.calls, laneCall{l, call})
		l.numbers[call] = int32(len(d.calls))
	}
	return int64(l.numbers[call]) - 1
}

func (d *detailer) refer(s *source, ref trace.Ref) int64 {
	if ref == trace.None {
		return -1
	}
	return d.number(s.lanes[ref.Thread], int(ref.Call))
}

// packCalls gives idle, the time between a run's polls; the three kinds of waiting; stretch, by which the
// wait's span exceeds their sum; and cause, counted from the call itself, so that zero is none.
func (d *detailer) packCalls(drawn int) Table {
	p := newPacker("+row", "+start", "length", "idle", "site", "form", "sender", "receiver", "collective", "stretch", "cause")
	for i := 0; i < len(d.calls); i++ { // Causes join the list on the way.
		l, index := d.calls[i].lane, d.calls[i].call
		call, wait := l.calls[index], l.waitOf(index)
		var form, cause int64
		switch {
		case call.Stack == 0:
			form = unrecorded
		case call.Polls:
			form = runOfPolls
		case l.unfinished(index):
			form = neverReturned
		}
		if wait.Cause != trace.None && i < drawn {
			cause = d.refer(l.source, wait.Cause) - int64(i)
		}
		length := call.End - call.Start
		p.add(int64(l.row), int64(call.Start), int64(length), int64(length-call.Busy), d.site(l.source, call.Stack), form,
			int64(wait.LateSender), int64(wait.LateReceiver), int64(wait.Collective), int64(wait.Until-call.Start-wait.Length()), cause)
	}
	return p.table()
}

// packSamples keeps times in microseconds, which is enough to place a sample among calls.
func (d *detailer) packSamples(lanes []*lane, most int, t *Timeline) Table {
	var all []laneSample
	for _, l := range lanes {
		for i := range l.Samples {
			if sample := &l.Samples[i]; sample.Time >= l.life[0] && sample.Time-sample.CPU <= l.life[1] && sample.Stack != 0 {
				all = append(all, laneSample{l, sample})
			}
		}
	}
	stride := len(all)/max(most, 1) + 1
	if stride > 1 {
		t.note("One clock sample in %d is kept to name the computing.", stride)
	}
	p := newPacker("+row", "+time", "cpu", "function")
	for i := 0; i < len(all); i += stride {
		if s := all[i]; s.passes() {
			p.add(int64(s.lane.row), s.Time.Microseconds(), s.CPU.Microseconds(), d.leaf(s.lane.source, s.Stack))
		}
	}
	return p.table()
}

type laneSample struct {
	lane *lane
	*trace.Sample
}

func (s laneSample) passes() bool {
	filter, at := s.lane.source.filter, s.Time-s.lane.Shift
	// A thread's samples are its last stream.
	return filter == nil || filter(s.lane.streams[len(s.lane.streams)-1],
		&experiment.Event{Kind: experiment.Sample, Stack: s.Stack, Start: at, End: at, Busy: s.CPU})
}

// packPath gives the legs on the first so many rows.
func packPath(sources []*source, rows int) Table {
	p := newPacker("row", "+start", "length")
	for _, s := range sources {
		for _, leg := range s.legs {
			row, span := s.lanes[leg.Thread].row, Span{leg.Start, leg.End}.within(s.window)
			if row >= 0 && row < rows && span[1] > span[0] {
				p.add(int64(row), int64(span[0]), int64(span.length()))
			}
		}
	}
	return p.table()
}
