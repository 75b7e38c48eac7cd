package replay

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/base/spill"
)

// A reader holds a chunk of each stream and the events that it looks ahead over, so there is no room for
// one for each of thousands of ranks. Those are read one after another instead, and their resolved
// events are spooled, packed, to a temporary file. Pairing then holds a few hundred bytes of each.

// A spool is one rank's packed events.
type spool struct {
	*play
	rank   *Rank
	store  *spill.Store
	blocks []block
	in     *bufio.Reader
	// at is the start of the last event that was packed, or unpacked. next is the following step's, once pairing reads.
	at, next time.Duration
	left     int64 // steps
	err      error
}

type block struct{ offset, size int64 }

// needsSpool reports whether there are too many streams to read at once.
func (p *play) needsSpool() bool {
	const mostCallers, mostThreads = 64, 256
	callers := 0
	for _, rank := range p.Ranks {
		callers += rank.callers
	}
	return p.Spool || callers > mostCallers || len(p.Threads) > mostThreads
}

// spoolAll reads every rank into a store.
func (p *play) spoolAll(ctx context.Context, store *spill.Store) ([]spool, error) {
	const blockSize = 64 << 10
	spools := make([]spool, len(p.Ranks))
	details := p.exchanges || slices.ContainsFunc(p.listeners, func(l Listener) bool { return l.Details })
	var storing sync.Mutex
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	return spools, parallel.Each(ctx, p.Ranks, func(rank *Rank) error {
		s, buffer := &spools[rank.Index], buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		*s = spool{play: p, rank: rank, store: store}
		for reader, last := p.newReader(rank), false; !last; {
			b := reader.next()
			if last = b.last || p.mostSteps > 0 && s.left >= p.mostSteps; !p.exchanges {
				p.tell(rank, b.events, last)
			}
			for i := 0; !details && i < len(b.events); i++ {
				b.events[i].Ops = withoutDetails(b.events[i].Ops)
			}
			*buffer = s.pack(*buffer, b.events)
			if p.recycle(b); len(*buffer) < blockSize && !last {
				continue
			}
			storing.Lock()
			s.blocks = append(s.blocks, block{store.Append(*buffer), int64(len(*buffer))})
			err := store.Err()
			storing.Unlock()
			if *buffer = (*buffer)[:0]; err != nil || ctx.Err() != nil {
				return err
			}
		}
		s.at = 0
		return nil
	})
}

func withoutDetails(ops []Op) []Op {
	kept := ops[:0]
	for i := range ops {
		switch ops[i].Kind {
		case experiment.OpInnerSend, experiment.OpInnerReceive, experiment.OpReading, experiment.OpInactive:
		default:
			kept = append(kept, ops[i])
		}
	}
	return kept
}

// packFields appends a mask of the fields that are not zero, and then those.
func packFields(data []byte, fields ...int64) []byte {
	var mask uint64
	for i, field := range fields {
		if field != 0 {
			mask |= 1 << i
		}
	}
	for data = binary.AppendUvarint(data, mask); mask != 0; mask &= mask - 1 {
		data = binary.AppendVarint(data, fields[bits.TrailingZeros64(mask)])
	}
	return data
}

// mostFields and longestFields bound what packFields is given, and writes.
const mostFields, longestFields = 12, 13 * binary.MaxVarintLen64

func unpackFields(data []byte) (fields [mostFields]int64, size int) {
	mask, size := binary.Uvarint(data)
	for ; mask != 0; mask &= mask - 1 {
		field, n := binary.Varint(data[size:])
		fields[bits.TrailingZeros64(mask)], size = field, size+n
	}
	return fields, size
}

func flags(set ...bool) (packed int64) {
	for i, flag := range set {
		if flag {
			packed |= 1 << i
		}
	}
	return packed
}

func (s *spool) pack(data []byte, events []Event) []byte {
	for i, opens := 0, true; i < len(events); i++ {
		e := &events[i]
		if opens {
			closing := i
			for !events[closing].closes {
				closing++
			}
			data, s.left = packFields(data, int64(events[closing].Start-s.at)), s.left+1
		}
		data = packFields(data, int64(e.Kind)<<4|flags(e.Kept, e.Outside, e.closes, e.sharesStamp), int64(e.Start-s.at), int64(e.End-e.Start), int64(e.Stack),
			int64(e.Site), e.Number, int64(len(e.Ops)), int64(e.Thread-s.rank.Threads[0].Index), e.Count-1, int64(e.Busy-(e.End-e.Start)), int64(e.due-e.End))
		for j := range e.Ops {
			op := &e.Ops[j]
			var seen time.Duration
			if op.Time != 0 {
				seen = op.Time - e.Start
			}
			data = packFields(data, int64(op.Pattern)<<12|int64(op.Fate)<<10|flags(op.Kept, op.buffered, op.roomy, op.Time != 0)<<6|int64(op.Kind),
				int64(op.Comm), int64(op.Peer), op.Bytes, int64(op.Tag), int64(op.Request), int64(seen),
				int64(op.source-op.Peer), int64(op.tag-op.Tag), op.Count, int64(op.Variable), int64(math.Float64bits(op.Value)))
		}
		s.at, opens = e.Start, e.closes
	}
	return data
}

func unpackOp(op *Op, e *Event, f *[mostFields]int64) {
	*op = Op{
		Op: experiment.Op{
			Kind: experiment.OpKind(f[0] & 63), Pattern: experiment.Pattern(f[0] >> 12), Comm: experiment.CommID(f[1]), Peer: experiment.Rank(f[2]), Bytes: f[3],
			Tag: int32(f[4]), Request: experiment.RequestID(f[5]), Count: f[9], Variable: experiment.VariableID(f[10]), Value: math.Float64frombits(uint64(f[11])),
		},
		Kept: f[0]>>6&1 != 0, buffered: f[0]>>7&1 != 0, roomy: f[0]>>8&1 != 0, Fate: Fate(f[0] >> 10 & 3),
		source: experiment.Rank(f[2] + f[7]), tag: int32(f[4] + f[8]),
	}
	if f[0]>>9&1 != 0 {
		op.Time = e.Start + time.Duration(f[6])
	}
}

// Read gives the rank's blocks one after another.
func (s *spool) Read(into []byte) (int, error) {
	if len(s.blocks) == 0 {
		return 0, io.EOF
	}
	b := &s.blocks[0]
	into = into[:min(int64(len(into)), b.size)]
	if s.err = s.store.Read(into, b.offset); s.err != nil {
		return 0, s.err
	}
	if b.offset, b.size = b.offset+int64(len(into)), b.size-int64(len(into)); b.size == 0 {
		s.blocks = s.blocks[1:]
	}
	return len(into), nil
}

// take returns the next fields, with their bytes, which are valid until it is next called.
func (s *spool) take() ([mostFields]int64, []byte) {
	data, _ := s.in.Peek(longestFields) // Near the end there is less, and Read keeps any other error.
	if s.err != nil {
		return [mostFields]int64{}, nil
	}
	fields, size := unpackFields(data)
	_, _ = s.in.Discard(size) // It has been buffered.
	return fields, data[:size]
}

// mostUnpacked is the most operations that a call keeps unpacked while it lasts.
const mostUnpacked = 6

// nextBatch returns the rank's next batch. A call with many operations ends one, and they stay in its packed.
func (s *spool) nextBatch() (*batch, error) {
	const bytesInBuffers = 4 << 20
	b := s.newBatch()
	if s.in == nil && s.left > 0 {
		s.in = bufio.NewReaderSize(s, min(max(bytesInBuffers/len(s.Ranks), 2*longestFields), 32<<10))
		s.take()
	}
	for ; s.left > 0 && len(b.events) < s.batchSize && b.packed == nil && s.err == nil; s.left-- {
		for closes := false; !closes && s.err == nil; {
			f, _ := s.take()
			start := s.at + time.Duration(f[1])
			end := start + time.Duration(f[2])
			s.at, closes = start, f[0]>>2&1 != 0
			b.events = append(b.events, Event{
				Ref: Ref{s.rank.Threads[0].Index + int32(f[7]), experiment.StackID(f[3]), f[5], start}, End: end, Busy: end - start + time.Duration(f[9]),
				Count: f[8] + 1, Site: int32(f[4]), Kind: experiment.EventKind(f[0] >> 4), Kept: f[0]&1 != 0, Outside: f[0]>>1&1 != 0, closes: closes, due: end + time.Duration(f[10]),
				sharesStamp: f[0]>>3&1 != 0,
			})
			s.takeOps(b, &b.events[len(b.events)-1], int(f[6]))
		}
		if s.left > 1 {
			f, _ := s.take()
			s.next = s.at + time.Duration(f[0])
		}
	}
	if b.last, b.following = s.left == 0, s.next; b.last {
		s.in = nil
	}
	return b, s.err
}

func (s *spool) takeOps(b *batch, e *Event, count int) {
	if count <= mostUnpacked {
		e.Ops = b.newOps(count, s.batchSize)
	}
	for i := range count {
		if f, data := s.take(); count > mostUnpacked {
			b.packed = append(b.packed, data...)
		} else {
			unpackOp(&e.Ops[i], e, &f)
		}
	}
}

// unpack gives the last call of a batch its operations, in room that all such calls share.
func (g *pairing) unpack(b *batch) *Event {
	e := &b.events[len(b.events)-1]
	g.unpacked = g.unpacked[:0]
	for data := b.packed; len(data) > 0; {
		f, size := unpackFields(data)
		g.unpacked, data = append(g.unpacked, Op{}), data[size:]
		unpackOp(&g.unpacked[len(g.unpacked)-1], e, &f)
	}
	e.Ops = g.unpacked
	return e
}

// A keptLink is the link of a packed operation, between its call's entering and its leaving.
type keptLink struct {
	index int
	link
}

// enterPacked enters a call with many operations, and keeps only the links of those that start something.
func (g *pairing) enterPacked(f *feed, b *batch) {
	e := g.unpack(b)
	for i := range e.Ops {
		if op := &e.Ops[i]; !op.Ends() {
			if g.enterOp(f, e, i); op.link != (link{}) {
				b.links = append(b.links, keptLink{i, op.link})
			}
		}
	}
	e.Ops = nil
}

// restorePacked readies such a call for leaving.
func (g *pairing) restorePacked(f *feed, b *batch) {
	e := g.unpack(b)
	for _, kept := range b.links {
		e.Ops[kept.index].link = kept.link
	}
	for i := range e.Ops {
		if e.Ops[i].Ends() {
			g.enterOp(f, e, i)
		}
	}
}
