package trace

import (
	"math"

	"github.com/waitall/waitall/experiment"
)

// channel names the messages to a rank that MPI keeps in order.
type channel struct {
	comm   experiment.CommID
	source experiment.Rank
	tag    int32
}

// queue is a channel's sends that nothing has received yet, linked by their indexes in the inbox.
type queue struct {
	channel    channel
	head, tail int
	// probed is the first probe that saw the head.
	probed Ref
}

const (
	endOfQueue = -1
	everything = math.MaxInt64
	recentBits = 8
)

func (q *queue) probe(call Ref) {
	if q.probed == None {
		q.probed = call
	}
}

// channels sorts a rank's inbox into queues.
type channels struct {
	inbox   []*operation
	next    []int
	queues  []queue
	indexes map[channel]int
	// recent guesses an index from a hash, which spares most messages the map.
	recent [1 << recentBits]int
}

func newChannels(t *Trace, inbox []*operation) *channels {
	c := &channels{inbox: inbox, next: make([]int, len(inbox)), indexes: map[channel]int{}}
	for i, send := range inbox {
		if send.kind == experiment.OpSkippedSends && send.amount == 0 {
			continue
		}
		q := c.queue(channel{send.comm, t.Threads[send.start.Thread].Rank, send.tag})
		if q.head == endOfQueue {
			q.head = i
		} else {
			c.next[q.tail] = i
		}
		q.tail, c.next[i] = i, endOfQueue
	}
	return c
}

// queue returns the queue of a channel, valid until it is next called.
func (c *channels) queue(key channel) *queue {
	hash := uint32(key.source)*0x9e3779b1 + uint32(key.tag)*0x85ebca6b + uint32(key.comm)*0xc2b2ae35
	guess := &c.recent[hash>>(32-recentBits)]
	if *guess >= len(c.queues) || c.queues[*guess].channel != key {
		index, known := c.indexes[key]
		if !known {
			index = len(c.queues)
			c.indexes[key] = index
			c.queues = append(c.queues, queue{channel: key, head: endOfQueue, probed: None})
		}
		*guess = index
	}
	return &c.queues[*guess]
}

// take removes the first send of a queue that is not empty or, of a run of skipped sends, up to most.
func (c *channels) take(q *queue, most int64) (send *operation, taken int64) {
	send, taken, q.probed = c.inbox[q.head], 1, None
	if send.kind == experiment.OpSkippedSends {
		taken = min(most, send.amount)
		if send.amount -= taken; send.amount > 0 {
			return send, taken
		}
	}
	q.head = c.next[q.head]
	return send, taken
}
