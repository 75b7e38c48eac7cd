package experiment

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// maxField is beyond any true time, count or size, and leaves room to add them.
const maxField = 1 << 62

// recordFields holds the fields of any record that has no length.
type recordFields [5]uint64

// fieldCounts gives, by lane, the number of fields of each kind that the lane may hold.
var fieldCounts = func() (counts [wire.LaneSamples + 1][wire.KindCall + 1]uint8) {
	for kind, record := range wire.Records {
		counts[record.Lane][kind] = uint8(len(record.Fields))
	}
	return counts
}()

// decode reads records until it has an event or the chunk ends. Every report spends its time
// here, so varints of one and two bytes are read in line.
func (c *Cursor) decode() (found bool, err error) {
	data, position := c.chunk.records, c.position
	counts := &fieldCounts[c.stream.key.lane]
	var fields recordFields
	for position < len(data) {
		kind := wire.Kind(data[position])
		if kind < 0x80 {
			position++
		} else {
			value, n := binary.Uvarint(data[position:])
			if n <= 0 {
				return false, errMalformed
			}
			kind, position = wire.Kind(value), position+n
		}
		count := counts[min(kind, wire.KindCall)]
		if count == 0 {
			r := fieldReader{data: data[position:]}
			if r.bytes(); r.bad || kind < wire.FirstSized || kind >= wire.KindCall {
				return false, errMalformed
			}
			position = len(data) - len(r.data)
			continue
		}
		for i := range fields[:count] {
			switch {
			case position < len(data) && data[position] < 0x80:
				fields[i] = uint64(data[position])
				position++
			case position+1 < len(data) && data[position+1] < 0x80:
				fields[i] = uint64(data[position]&0x7f) | uint64(data[position+1])<<7
				position += 2
			default:
				value, n := binary.Uvarint(data[position:])
				if n <= 0 || value > maxField {
					return false, errMalformed
				}
				fields[i], position = value, position+n
			}
		}
		if c.keepsRecords {
			c.records = append(c.records, rawRecord{kind, fields})
		}
		switch {
		case kind >= wire.KindCall:
			err = c.setCall(uint64(kind-wire.KindCall), fields[0], fields[1])
		case kind == wire.KindPart:
			err = c.setCall(fields[0], fields[1], fields[2])
			c.event.Count = 0
		case kind == wire.KindPolls:
			first := c.clock + fields[1]
			err = c.setPolls(wire.PollRun{Site: fields[0], First: first, Last: first + fields[2], Count: fields[3], Busy: fields[4]})
		case kind == wire.KindSample:
			err = c.setSample(fields[0], fields[1], fields[2], fields[3])
		case kind == wire.KindOffCPU || kind == wire.KindTeam:
			if !c.addToSample(kind, &fields) {
				return false, badOperation(kind, fields)
			}
			continue
		default:
			if !c.addOperation(kind, &fields) {
				return false, badOperation(kind, fields)
			}
			continue
		}
		c.position = position
		return err == nil, err
	}
	c.position = position
	return false, nil
}

func undefined(what string, id uint64) error {
	return fmt.Errorf("%s %d is not defined, so the rest was skipped", what, id)
}

func (c *Cursor) setCall(site, gap, duration uint64) error {
	e, own, start := &c.event, &c.source.ownTimeline, c.clock+gap
	c.clock = start + duration
	e.Start, e.End = c.source.timeline.at(start), c.source.timeline.at(c.clock)
	e.Kind, e.Stack, e.Count, e.Busy = Call, c.source.site(site), 1, own.length(c.clock)-own.length(start)
	e.Ops, c.ops = c.ops, c.ops[:0]
	if e.Stack == 0 {
		if site != 0 {
			return undefined("site", site)
		}
		e.Kind, e.Count, e.Busy = Unrecorded, 0, 0
	}
	return nil
}

func (c *Cursor) setPolls(run wire.PollRun) error {
	stack, t := c.source.site(run.Site), &c.source.timeline
	if stack == 0 {
		return undefined("site", run.Site)
	}
	if run.Count > maxField || run.Busy > maxField {
		return errMalformed
	}
	// A process killed between the stores to a run may leave Last behind.
	start, end := t.at(run.First), t.at(max(run.Last, run.First+run.Busy))
	c.event = Event{Kind: Polls, Stack: stack, Start: start, End: end, Count: int64(run.Count), Busy: c.source.ownTimeline.length(run.Busy)}
	return nil
}

func (c *Cursor) setSample(gap, cpu, site, frame uint64) error {
	var stack StackID
	if site != 0 {
		if stack = c.source.site(site); stack == 0 {
			return undefined("site", site)
		}
	} else {
		var defined bool
		if stack, defined = c.source.frame(frame); !defined {
			return undefined("frame", frame)
		}
	}
	c.clock += gap
	at := c.source.timeline.at(c.clock)
	c.event = Event{Kind: Sample, Stack: stack, Start: at, End: at, Busy: time.Duration(cpu)}
	c.event.Ops, c.ops = c.ops, c.ops[:0]
	return nil
}

// addToSample adds a record to the sample being read, and reports whether its fields make sense.
func (c *Cursor) addToSample(kind wire.Kind, f *recordFields) bool {
	// A child's threads are numbered on from its rank's.
	thread := func(number uint64) int32 {
		if number == 0 {
			return 0
		}
		return int32(number) + int32(c.stream.Thread) - int32(c.stream.key.thread)
	}
	switch {
	case kind == wire.KindOffCPU:
		if f[0] > 0 {
			c.ops = append(c.ops, Op{Kind: OpSleep, Peer: NoRank, Count: int64(f[0]), Tag: thread(f[2])})
		}
		if f[1] > 0 {
			c.ops = append(c.ops, Op{Kind: OpWaitCPU, Peer: NoRank, Count: int64(f[1])})
		}
		return f[2] < maxThreads
	case f[1] == wire.TeamWaitsForLock:
		c.ops = append(c.ops, Op{Kind: OpOMPWait, Peer: NoRank, Tag: thread(f[0]), Value: 1})
	case f[1] != wire.TeamWorks:
		c.ops = append(c.ops, Op{Kind: OpOMPWait, Peer: NoRank, Tag: thread(f[0])})
	default:
		c.ops = append(c.ops, Op{Kind: OpOMPWork, Peer: NoRank, Tag: thread(f[0]), Value: float64(f[2]) / float64(max(f[3], 1))})
	}
	return f[0] < maxThreads
}

var opKinds = [wire.FirstSized]OpKind{
	wire.KindSend: OpSend, wire.KindStartSend: OpSend, wire.KindReceive: OpReceive, wire.KindReceived: OpReceive,
	wire.KindPost: OpPost, wire.KindMatch: OpMatch, wire.KindProbe: OpProbe,
	wire.KindDone: OpDone, wire.KindCancelled: OpCancelled, wire.KindFreed: OpFreed, wire.KindFailed: OpFailed,
	wire.KindCollective: OpCollective, wire.KindStartCollective: OpCollective,
	wire.KindInnerSend: OpInnerSend, wire.KindInnerReceive: OpInnerReceive,
	wire.KindReading: OpReading, wire.KindInactive: OpInactive,
	wire.KindBuffered: OpBuffered, wire.KindPartitioned: OpPartitioned, wire.KindReady: OpReady,
}

var accessKinds = [...]OpKind{OpPut, OpGet, OpWrite, OpRead, OpUse}

// addOperation adds a record to the call being read, and reports whether its fields make sense.
func (c *Cursor) addOperation(kind wire.Kind, f *recordFields) bool {
	if kind == wire.KindForeign {
		c.foreign = requestID(f[0], f[1])
		return f[0] < maxThreads && f[1] < 1<<requestBits
	}
	if kind == wire.KindPayload {
		c.setPayload(int64(f[0]))
		return true
	}
	c.ops = append(c.ops, Op{})
	op := &c.ops[len(c.ops)-1]
	op.Kind = opKinds[kind]
	var back, comm, peer, tag, bytes uint64
	switch kind {
	case wire.KindSend, wire.KindReceive:
		comm, peer, tag, bytes = f[0], f[1], f[2], f[3]
	case wire.KindStartSend:
		comm, peer, tag, bytes = f[0], f[1], f[2], f[3]
		back, c.request = 1, c.request+1
	case wire.KindPost, wire.KindMatch:
		comm, peer, tag = f[0], f[1], f[2]
		back, c.request = 1, c.request+1
	case wire.KindProbe:
		comm, peer, tag = f[0], f[1], f[2]
	case wire.KindReceived:
		back, comm, peer, tag, bytes = f[0], f[1], f[2], f[3], f[4]
	case wire.KindFailed:
		back, comm, peer, tag = f[0], f[1], f[2], f[3]
	case wire.KindCollective:
		comm, peer, bytes = f[0], f[2], f[3]
	case wire.KindStartCollective:
		comm, peer, bytes = f[0], f[2], f[3]
		back, c.request = 1, c.request+1
	case wire.KindInnerSend, wire.KindInnerReceive:
		back, comm, peer, bytes = f[0], f[2], f[3], f[4]
		op.Time = c.source.timeline.at(c.clock + f[1])
	case wire.KindTransfer:
		if f[0] > uint64(OpRead-OpPut) {
			return false
		}
		op.Kind, bytes = OpPut+OpKind(f[0]), f[1]
	case wire.KindAccess:
		if f[0] >= uint64(len(accessKinds)) {
			return false
		}
		op.Kind, comm, peer, bytes = accessKinds[f[0]], f[1], f[2], f[3]
	case wire.KindSignal:
		if f[0] > uint64(wire.SignalPeek) {
			return false
		}
		op.Kind, comm, peer, tag = OpSignal+OpKind(f[0]), f[1], f[2], f[3]
	case wire.KindSkipped:
		if f[0] > uint64(OpSkippedCollectives-OpSkippedSends) {
			return false
		}
		op.Kind, op.Count = OpSkippedSends+OpKind(f[0]), int64(f[4])
		comm, peer, tag = f[1], f[2], f[3]
	case wire.KindReading:
		if !c.setVariable(op, f[0]) || f[2]|f[3] > math.MaxUint32 {
			return false
		}
		comm, op.Value = f[1], math.Float64frombits(f[3]<<32|f[2])
	case wire.KindInactive:
		if !c.setVariable(op, f[0]) {
			return false
		}
	case wire.KindPartitioned:
		back, op.Count = f[0], int64(f[1])
	default:
		back = f[0]
	}
	op.Request, c.foreign = c.foreign, 0
	if back != 0 {
		if back >= c.request {
			return false
		}
		op.Request = requestID(uint64(c.stream.Thread), c.request-back)
	}
	op.Peer, op.Tag, op.Bytes = NoRank, int32(tag-1), int64(bytes)
	if comm != 0 {
		if comm != c.commID {
			c.comm, c.commID = c.source.comm(comm), comm
		}
		local := &c.comm
		// Some libraries accept a peer that the communicator lacks.
		if peer > uint64(len(local.peers)) && (op.Kind == OpSend || op.Kind == OpPost || kind == wire.KindAccess) {
			peer = 0
		}
		if local.id == 0 || peer > uint64(len(local.peers)) {
			return false
		}
		op.Comm = local.id
		if peer != 0 {
			op.Peer = local.peers[peer-1]
		}
	}
	return tag <= math.MaxInt32+1 && (op.Kind != OpCollective || c.setPattern(op, f[1]))
}

// setPayload gives the call's latest collective its payload. Damage may have taken that collective.
func (c *Cursor) setPayload(bytes int64) {
	for i := range slices.Backward(c.ops) {
		if c.ops[i].Kind == OpCollective {
			c.ops[i].Count = bytes
			break
		}
	}
}

func requestID(thread, number uint64) RequestID { return RequestID(thread<<requestBits | number) }

func (c *Cursor) setVariable(op *Op, id uint64) bool {
	op.Variable = VariableID(id)
	_, defined := c.stream.Process.Variables[op.Variable]
	return defined && id <= math.MaxUint16
}

func (c *Cursor) setPattern(op *Op, pattern uint64) bool {
	switch wire.Pattern(pattern) {
	case wire.PatternInterRootSends:
		op.Pattern, op.Peer = RootToAll, c.stream.Rank
	case wire.PatternInterRootReceives:
		op.Pattern, op.Peer = AllToRoot, c.stream.Rank
	case wire.PatternBystander:
		op.Pattern = Bystander
	default:
		op.Pattern = Pattern(pattern)
	}
	return pattern <= uint64(wire.PatternBystander)
}

func badOperation(kind wire.Kind, fields recordFields) error {
	record := wire.Records[kind]
	text := record.Name
	for i, name := range record.Fields {
		text += fmt.Sprintf(" %s=%d", name, fields[i])
	}
	return fmt.Errorf("the record %q names something that does not exist, so the rest was skipped", text)
}
