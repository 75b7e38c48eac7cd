package whatif

import (
	"encoding/binary"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/spill"
)

// A step is a call of a Script, with its recorded times. Stored, it is varints.
type step struct {
	// number counts a thread's steps from 1.
	number     int64
	start, end time.Duration
	stack      experiment.StackID
	// sampled is set if a sample fell since the step before.
	sampled bool
	// waker, if set, is one more than the thread that this one was idle for, until that one was at woken.
	waker       int32
	woken, idle time.Duration
	ops         spill.Varints
}

type opKind uint8

const (
	sends opKind = iota
	receives
	probes
	puts
	joins
	leaves
	sendsInside
	receivesInside
)

type opFlags uint8

const (
	// starts and ends mark the first and last operation on a side of a message. Inside a collective, a send starts a round.
	starts opFlags = 1 << iota
	ends
	// awaits needs the other side, or every member.
	awaits
	// needsProgress needs the calls that complete the other sides to have begun.
	needsProgress
	// A buffered message never waits for its receive, and a held one always does. A send that awaitsPost was seen to.
	buffered
	held
	awaitsPost
	// local uses no network.
	local
)

// A scriptOp is a step's part in a message or a collective.
type scriptOp struct {
	kind  opKind
	flags opFlags
	// id names the message, or else the collective. A message inside one has both.
	id, collective uint64
	bytes          int64
	// member is the rank's number in the collective. On joining, count is its members. On leaving,
	// it is one more than the only member that is needed, or zero.
	member, count int32
}

func (op *scriptOp) set(flag opFlags, on bool) {
	if on {
		op.flags |= flag
	}
}

func (op *scriptOp) has(flag opFlags) bool { return op.flags&flag != 0 }

func (op *scriptOp) appendTo(data []byte) []byte {
	data = binary.AppendUvarint(binary.AppendUvarint(append(data, byte(op.kind), byte(op.flags)), op.id), uint64(op.bytes))
	if op.kind >= joins {
		data = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(data, op.collective), uint64(op.member)), uint64(op.count))
	}
	return data
}

func (op *scriptOp) takeFrom(data *spill.Varints) {
	op.kind, op.flags, *data = opKind((*data)[0]), opFlags((*data)[1]), (*data)[2:]
	op.id, op.bytes = uint64(data.Next()), int64(data.Next())
	if op.kind >= joins {
		op.collective, op.member, op.count = uint64(data.Next()), int32(data.Next()), int32(data.Next())
	}
}

func (s *step) appendTo(data []byte, previousEnd time.Duration) []byte {
	marked := time.Duration(s.stack) << 1
	if s.sampled {
		marked |= 1
	}
	fields := []time.Duration{s.start - previousEnd, s.end - s.start, marked, time.Duration(len(s.ops)), time.Duration(s.waker), s.start - s.woken, s.idle}
	if s.waker == 0 {
		fields = fields[:5]
	}
	for _, field := range fields {
		data = binary.AppendUvarint(data, uint64(field))
	}
	return append(data, s.ops...)
}

// A cursor reads one thread's steps.
type cursor struct {
	step
	// previous is the end and the stack of the step before.
	previousEnd   time.Duration
	previousStack experiment.StackID
	pageReader
}

func (s *Script) newCursor(thread int) cursor {
	return cursor{pageReader: pageReader{pages: s.threads[thread].written}}
}

// next moves to the next step, and reports whether there is one.
func (c *cursor) next(store *spill.Store) (bool, error) {
	if more, err := c.fill(store); !more {
		return false, err
	}
	c.previousEnd, c.previousStack, c.number = c.end, c.stack, c.number+1
	c.start = c.previousEnd + c.left.Next()
	c.end = c.start + c.left.Next()
	marked, size := c.left.Next(), c.left.Next()
	c.stack, c.sampled = experiment.StackID(marked>>1), marked&1 != 0
	if c.waker = int32(c.left.Next()); c.waker != 0 {
		c.woken, c.idle = c.start-c.left.Next(), c.left.Next()
	}
	c.ops, c.left = c.left[:size], c.left[size:]
	return true, nil
}
