package experiment

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	eventNames = [...]string{Call: "call", Polls: "polls", Sample: "sample", Unrecorded: "unrecorded"}
	opNames    = [...]string{
		OpSend: "send", OpPost: "post", OpMatch: "match", OpProbe: "probe", OpReceive: "receive", OpDone: "done",
		OpCancelled: "cancelled", OpFreed: "freed", OpFailed: "failed", OpCollective: "collective",
		OpInnerSend: "inner-send", OpInnerReceive: "inner-receive",
		OpPut: "put", OpGet: "get", OpWrite: "write", OpRead: "read",
		OpSkippedSends: "skipped-sends", OpSkippedReceives: "skipped-receives", OpSkippedCollectives: "skipped-collectives",
		OpReading: "reading", OpInactive: "inactive", OpBuffered: "buffered", OpPartitioned: "partitioned", OpReady: "ready",
		OpSleep: "sleep", OpWaitCPU: "waitcpu", OpOMPWork: "ompwork", OpOMPWait: "ompwait",
		OpUse: "use", OpSignal: "signal", OpTakeSignal: "take-signal", OpPeekSignal: "peek-signal",
	}
	commKindNames = [...]string{Window: "window", File: "file", PersistentCollective: "persistent"}
	patternNames  = [...]string{
		AllToAll: "all-to-all", RootToAll: "root-to-all", AllToRoot: "all-to-root",
		Prefix: "prefix", Neighbours: "neighbours", Bystander: "bystander",
	}
	viewNames = [...]string{ViewWhole: "whole", ViewPartial: "partial", ViewMissing: "missing"}
	plainName = regexp.MustCompile(`^[\w./][\w./:+-]*$`)
)

// WriteText writes every event as a line of text, stream by stream, in the form that
// docs/internals/format.md describes. It returns only errors of w; what it had to skip is in Damage.
func (e *Experiment) WriteText(w io.Writer) error {
	t := textWriter{e: e, out: bufio.NewWriterSize(w, 64<<10), stacks: make([]string, e.StackCount())}
	settings := e.Manifest.Settings
	t.printf("settings interval=%v mpi=%t inside=%t", settings.Interval, settings.MPI, settings.Inside)
	if settings.Variables {
		t.printf(" pvars=true")
	}
	t.endLine()
	job := -1
	for _, process := range e.Processes {
		if process.Job != job {
			job = process.Job
			t.job(job)
		}
		t.process(process)
	}
	for _, process := range e.Others {
		t.process(process)
	}
	return t.out.Flush()
}

func (t *textWriter) process(process *Process) {
	t.printf("process rank=%d host=%s pid=%d program=%s exited=%t",
		process.Rank, quoted(process.Host), process.PID, quoted(process.Program), process.Exited)
	if process.Stopped != "" {
		t.printf(" stopped=%s", quoted(process.Stopped))
	}
	t.endLine()
	t.library(process)
	for _, stream := range process.Streams {
		t.stream(stream)
	}
	for _, child := range process.Children {
		t.process(child)
	}
}

type textWriter struct {
	e      *Experiment
	out    *bufio.Writer
	line   []byte
	failed bool
	stacks []string
}

func (t *textWriter) printf(format string, args ...any) {
	t.line = fmt.Appendf(t.line, format, args...)
}

func (t *textWriter) endLine() {
	_, err := t.out.Write(append(t.line, '\n'))
	t.line, t.failed = t.line[:0], err != nil
}

func (t *textWriter) job(index int) {
	job := t.e.Jobs[index]
	t.printf("job ranks=%d name=%s library=%s", job.Size, quoted(job.Name), quoted(job.Library))
	t.endLine()
	for id := range CommID(t.e.CommCount()) {
		comm := t.e.Comm(id)
		if id == 0 || comm.Job != index || comm.World {
			continue
		}
		t.printf("comm %d members=%s", id, rankList(comm.Members))
		if len(comm.Remote) > 0 {
			t.printf(" remote=%s", rankList(comm.Remote))
		}
		if comm.Kind != Communicator {
			t.printf(" kind=%s", commKindNames[comm.Kind])
		}
		if comm.Name != "" {
			t.printf(" name=%s", quoted(comm.Name))
		}
		t.endLine()
	}
}

func (t *textWriter) library(process *Process) {
	if inside := process.Inside; inside != nil {
		t.printf("inside view=%s reason=%s", viewNames[inside.View], quoted(inside.Reason))
		t.endLine()
	}
	for _, id := range slices.Sorted(maps.Keys(process.Variables)) {
		v := process.Variables[id]
		t.printf("variable %d index=%d name=%s class=%s description=%s",
			id, v.Index, quoted(v.Name), quoted(v.Class), quoted(v.Description))
		t.endLine()
	}
}

func (t *textWriter) stream(stream *Stream) {
	for cursor := stream.Events(); !t.failed && cursor.Next(); t.endLine() {
		event := cursor.Event()
		t.printf("%d.%d %s %s", stream.Rank, stream.Thread, eventNames[event.Kind], seconds(event.Start))
		switch event.Kind {
		case Call:
			t.printf(" %s %s", seconds(event.End), t.stack(event.Stack))
		case Polls:
			t.printf(" %s %s count=%d busy=%s", seconds(event.End), t.stack(event.Stack), event.Count, seconds(event.Busy))
		case Sample:
			t.printf(" %s cpu=%s", t.stack(event.Stack), seconds(event.Busy))
		case Unrecorded:
			t.printf(" %s", seconds(event.End))
		}
		for _, op := range event.Ops {
			t.operation(op)
		}
	}
	if call := stream.Unfinished; call != nil {
		t.printf("%d.%d unfinished %s %s", stream.Rank, stream.Thread, seconds(call.Start), t.stack(call.Stack))
		t.comm(call.Comm)
		t.printf(" peer=%s tag=%s", orAny(int32(call.Peer)), orAny(call.Tag))
		t.endLine()
	}
}

func (t *textWriter) operation(op Op) {
	t.printf(" %s", opNames[op.Kind])
	switch op.Kind {
	case OpSend, OpReceive:
		t.comm(op.Comm)
		t.printf(" peer=%s tag=%s bytes=%d", orAny(int32(op.Peer)), orAny(op.Tag), op.Bytes)
	case OpPost, OpMatch, OpProbe, OpFailed, OpSignal, OpTakeSignal, OpPeekSignal:
		t.comm(op.Comm)
		t.printf(" peer=%s tag=%s", orAny(int32(op.Peer)), orAny(op.Tag))
	case OpCollective:
		t.comm(op.Comm)
		t.printf(" pattern=%s", patternNames[op.Pattern])
		if op.Peer != NoRank {
			t.printf(" root=%d", op.Peer)
		}
		if t.printf(" bytes=%d", op.Bytes); op.Count != 0 {
			t.printf(" payload=%d", op.Count)
		}
	case OpInnerSend, OpInnerReceive:
		t.comm(op.Comm)
		t.printf(" peer=%s bytes=%d at=%s", orAny(int32(op.Peer)), op.Bytes, seconds(op.Time))
	case OpPut, OpGet, OpWrite, OpRead:
		if op.Comm != 0 {
			t.comm(op.Comm)
		}
		if op.Peer != NoRank {
			t.printf(" peer=%d", op.Peer)
		}
		t.printf(" bytes=%d", op.Bytes)
	case OpSkippedSends, OpSkippedReceives, OpSkippedCollectives:
		t.comm(op.Comm)
		t.printf(" peer=%s tag=%s count=%d", orAny(int32(op.Peer)), orAny(op.Tag), op.Count)
	case OpReading:
		t.comm(op.Comm)
		t.printf(" variable=%d value=%v", op.Variable, op.Value)
	case OpUse:
		t.comm(op.Comm)
	case OpInactive:
		t.printf(" variable=%d", op.Variable)
	case OpPartitioned:
		t.printf(" count=%d", op.Count)
	case OpSleep, OpWaitCPU:
		if t.printf(" time=%s", seconds(time.Duration(op.Count))); op.Tag != 0 {
			t.printf(" awaited=%d", op.Tag)
		}
	case OpOMPWork:
		t.printf(" leader=%d idlers=%v", op.Tag, op.Value)
	case OpOMPWait:
		if t.printf(" leader=%d", op.Tag); op.Value != 0 {
			t.printf(" locked=true")
		}
	case OpDone, OpCancelled, OpFreed, OpBuffered, OpReady:
	}
	if op.Request != 0 {
		t.printf(" request=%s", requestName(op.Request))
	}
}

func (t *textWriter) comm(id CommID) {
	if id == 0 {
		t.printf(" comm=none")
	} else if !t.e.Comm(id).World {
		t.printf(" comm=%d", id)
	}
}

func (t *textWriter) stack(id StackID) string {
	if id == 0 {
		return "-"
	}
	if t.stacks[id] == "" {
		var names []string
		for _, frame := range slices.Backward(t.e.Frames(id)) {
			name := quoted(frame.Function)
			if frame.Inlined {
				name = "+" + name
			}
			if frame.File != "" {
				name += fmt.Sprintf("@%s:%d", quoted(frame.File), frame.Line)
			}
			names = append(names, name)
		}
		t.stacks[id] = strings.Join(names, ">")
	}
	return t.stacks[id]
}

func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

func seconds(d time.Duration) string {
	sign := ""
	if d < 0 {
		sign, d = "-", d.Abs()
	}
	return fmt.Sprintf("%s%d.%09d", sign, int64(d/time.Second), int64(d%time.Second))
}

func orAny(value int32) string {
	if value < 0 {
		return "any"
	}
	return strconv.Itoa(int(value))
}

func requestName(id RequestID) string {
	return fmt.Sprintf("%d.%d", id>>requestBits, id&(1<<requestBits-1))
}

func rankList(ranks []Rank) string {
	var parts []string
	for len(ranks) > 0 {
		n := 1
		for n < len(ranks) && ranks[0] != NoRank && ranks[n] == ranks[n-1]+1 {
			n++
		}
		part := orAny(int32(ranks[0]))
		if n > 1 {
			part += fmt.Sprintf("-%d", ranks[n-1])
		}
		parts, ranks = append(parts, part), ranks[n:]
	}
	return strings.Join(parts, ",")
}
