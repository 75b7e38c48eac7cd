package filter

import (
	"math"
	"slices"

	"github.com/waitall/waitall/experiment"
)

// Level says what a token's value belongs to.
type Level uint8

// The levels, from coarse to fine.
const (
	PerThread Level = iota
	PerEvent
	PerOperation
)

// Token is a name that an expression may use.
type Token struct {
	Name, Meaning string

	level     Level
	functions bool
	node
}

// Tokens lists the tokens.
func Tokens() []Token {
	stack := node{isStack: true, list: func(f facts) []int64 { return f.judge.functions(f.event.Stack, math.MaxInt) }}
	return []Token{
		known("RANK", "World rank", PerThread, func(f facts) int64 { return int64(f.stream.Rank) }),
		known("THRID", "Thread of the rank, from 1", PerThread, func(f facts) int64 { return int64(f.stream.Thread) }),
		known("LWPID", "The system's number for the thread, or 0", PerThread, func(f facts) int64 { return int64(f.stream.TID) }),
		known("PID", "Process", PerThread, func(f facts) int64 { return int64(f.stream.Process.PID) }),
		known("EXPID", "Experiment, from 1", PerThread, func(f facts) int64 { return f.judge.number }),
		known("TSTAMP", "Start of the event, in nanoseconds from that of the run", PerEvent, func(f facts) int64 { return int64(f.event.Start) }),
		{"LEAF", "Innermost function, as in LEAF IN FNAME(\"regex\")", PerEvent, true, node{scalar: leaf}},
		{"STACK", "Functions on the stack, leaf first", PerEvent, true, stack},
		{"USTACK", "Same as STACK", PerEvent, true, stack},
		{"XSTACK", "Same as STACK", PerEvent, true, stack},
		{"MSTACK", "Same as STACK", PerEvent, true, stack},
		ofOperation("PEER", "World rank of a message's other end, a collective's root or a one-sided call's target", func(op *experiment.Op) (int64, bool) {
			return int64(op.Peer), hasPeer(op) && op.Peer != experiment.NoRank
		}),
		ofOperation("TAG", "Tag of a message", func(op *experiment.Op) (int64, bool) {
			return int64(op.Tag), hasPeer(op) && op.Kind != experiment.OpCollective && op.Tag != experiment.AnyTag
		}),
		ofOperation("BYTES", "Size of a message, collective or transfer", func(op *experiment.Op) (int64, bool) { return op.Bytes, hasBytes(op) }),
		ofOperation("COMM", "Communicator, as numbered by events", func(op *experiment.Op) (int64, bool) { return int64(op.Comm), op.Comm != 0 }),
	}
}

func known(name, meaning string, level Level, value func(facts) int64) Token {
	return Token{name, meaning, level, false, node{scalar: func(f facts) (int64, bool) { return value(f), true }}}
}

func ofOperation(name, meaning string, value func(*experiment.Op) (int64, bool)) Token {
	return Token{name, meaning, PerOperation, false, node{scalar: func(f facts) (int64, bool) {
		if f.op == nil {
			return 0, false
		}
		return value(f.op)
	}}}
}

func leaf(f facts) (int64, bool) {
	if stack := f.judge.leaf(f.event.Stack); len(stack) > 0 {
		return stack[0], true
	}
	return 0, false
}

var (
	kindsWithPeer  = []experiment.OpKind{experiment.OpSend, experiment.OpReceive, experiment.OpCollective, experiment.OpPost, experiment.OpMatch, experiment.OpProbe, experiment.OpPut, experiment.OpGet}
	kindsWithBytes = []experiment.OpKind{experiment.OpSend, experiment.OpReceive, experiment.OpCollective, experiment.OpPut, experiment.OpGet, experiment.OpWrite, experiment.OpRead}
)

func hasPeer(op *experiment.Op) bool { return slices.Contains(kindsWithPeer, op.Kind) }

func hasBytes(op *experiment.Op) bool { return slices.Contains(kindsWithBytes, op.Kind) }
