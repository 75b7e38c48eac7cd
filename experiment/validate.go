package experiment

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/base/parallel"
)

// maxFaults keeps one systematic fault of a recorder from filling memory.
const maxFaults = 20

// Validate reads every event. It returns the damage, which includes stacks, communicators and
// peers that do not exist, and then up to 20 faults a rank against the rules of the format:
// calls end after they start, and a request ends at most once, in a way that fits its start.
func (e *Experiment) Validate() []error {
	var checks []*rankCheck
	for _, process := range e.Processes {
		for i, stream := range process.Streams {
			if i == 0 || stream.Rank != process.Streams[i-1].Rank {
				checks = append(checks, &rankCheck{})
			}
			check := checks[len(checks)-1]
			check.streams = append(check.streams, stream)
		}
	}
	parallel.All(checks, func(c *rankCheck) {
		c.run()
	})
	faults := e.Damage()
	for _, check := range checks {
		faults = append(faults, check.faults...)
	}
	return faults
}

// A rankCheck checks the streams of one rank, which share their requests.
type rankCheck struct {
	streams []*Stream
	// A request waits in one of these for its other half, which another thread may hold.
	started, ended map[RequestID]OpKind
	faults         []error
}

func (c *rankCheck) fault(format string, args ...any) {
	if stream := c.streams[0]; len(c.faults) < maxFaults {
		c.faults = append(c.faults, fmt.Errorf("%s: rank %d: %w", stream.Process.Log, stream.Rank, fmt.Errorf(format, args...)))
	}
}

func (c *rankCheck) run() {
	c.started, c.ended = map[RequestID]OpKind{}, map[RequestID]OpKind{}
	for _, stream := range c.streams {
		var previous time.Duration
		first := true
		for cursor := stream.Events(); cursor.Next(); {
			event := cursor.Event()
			if event.End < event.Start || !first && event.Start < previous {
				c.fault("thread %d: the %s from %s to %s is out of order",
					stream.Thread, eventNames[event.Kind], seconds(event.Start), seconds(event.End))
			}
			if event.Kind != Polls {
				previous, first = event.End, false
			} else if event.Count < 1 {
				c.fault("thread %d: the run of polls at %s is empty", stream.Thread, seconds(event.Start))
			}
			for _, op := range event.Ops {
				c.operation(op)
			}
		}
	}
	for _, request := range slices.Sorted(maps.Keys(c.ended)) {
		c.fault("request %s ends twice, or never starts", requestName(request))
	}
}

func (c *rankCheck) operation(op Op) {
	if op.Request == 0 {
		return
	}
	switch op.Kind {
	case OpSend, OpPost, OpMatch, OpCollective:
		c.started[op.Request] = op.Kind
	case OpReceive, OpDone, OpCancelled, OpFreed, OpFailed:
		if c.ended[op.Request] != 0 {
			c.fault("request %s ends twice", requestName(op.Request))
		}
		c.ended[op.Request] = op.Kind
	default:
	}
	start, end := c.started[op.Request], c.ended[op.Request]
	if start == 0 || end == 0 {
		return
	}
	if receiving := start == OpPost || start == OpMatch; end == OpReceive && !receiving || end == OpDone && receiving {
		c.fault("request %s starts with %q and ends with %q", requestName(op.Request), opNames[start], opNames[end])
	}
	delete(c.started, op.Request)
	delete(c.ended, op.Request)
}
