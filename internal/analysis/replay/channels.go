package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// MPI keeps the messages of one channel in order, so its n-th send pairs with its n-th posted receive.
// A channel is a list of transfers, and each side fills in the first one that lacks it, whichever comes first.

// The sides of a transfer.
const (
	sender = iota
	receiver
)

// presence says what is known of one side of a transfer.
type presence uint8

const (
	absent presence = iota
	recorded
	// skipped passed during a pause.
	skipped
)

type channelKey struct {
	comm     experiment.CommID
	from, to experiment.Rank
	tag      int32
	// partition numbers a partitioned request, which has a channel to itself.
	partition uint32
}

type channel struct {
	channelKey
	first, last *transfer
	// next is, for each side, the first transfer that lacks it.
	next [2]*transfer
}

// sendHalf is what the sender gives to a transfer.
type sendHalf struct {
	SendID
	bytes          int64
	kept, buffered bool
}

// A transfer is one message, or a run of operations that one side skipped and the other has yet to match.
type transfer struct {
	sendHalf
	posted Ref
	sides  [2]presence
	// probed is set once a probe has seen it, and closed once its receive is over. A roomy receive takes its size from the send.
	probed, closed, roomy bool
	// holds counts what refers to it: its channel, requests, and operations that have not left.
	holds             int32
	channel           *channel // nil once it has been told of
	before, following *transfer
	extra             *extra
}

// extra is what few transfers need.
type extra struct {
	// run counts the skipped operations that the transfer stands for, beyond one.
	run int64
	// ready is the last call that marked partitions as ready.
	ready Ref
	// receipt is that of a receive that was over before its send was entered.
	receipt receipt
}

func (t *transfer) rare() *extra {
	if t.extra == nil {
		t.extra = new(extra)
	}
	return t.extra
}

type channels struct {
	byKey map[channelKey]*channel
	// recent spares most messages the map.
	recent [1 << 12]*channel
	// pruneAt is the number of channels at which the empty ones are dropped.
	pruneAt int
	spare   *transfer
	// untold counts the sends since the listeners' Sent was last called.
	untold int
}

const leastPruned = 1 << 14

func newChannels() channels { return channels{byKey: map[channelKey]*channel{}, pruneAt: leastPruned} }

func (c *channels) channel(key channelKey) *channel {
	hash := uint32(key.from)*0x9e3779b1 + uint32(key.to)*0x27d4eb2f + uint32(key.tag)*0x85ebca6b + uint32(key.comm)*0xc2b2ae35
	guess := &c.recent[hash>>20]
	if *guess != nil && (*guess).channelKey == key {
		return *guess
	}
	found := c.byKey[key]
	if found == nil {
		if len(c.byKey) >= c.pruneAt {
			maps.DeleteFunc(c.byKey, func(_ channelKey, old *channel) bool { return old.first == nil })
			clear(c.recent[:])
			c.pruneAt = 2*len(c.byKey) + leastPruned
		}
		found = &channel{channelKey: key}
		c.byKey[key] = found
	}
	*guess = found
	return found
}

// lacking returns the first transfer of a channel that lacks a side, and adds one if there is none.
func (c *channels) lacking(ch *channel, side int) *transfer {
	if ch.next[side] != nil {
		return ch.next[side]
	}
	t := c.spare
	if t == nil {
		t = new(transfer)
	}
	c.spare, *t = t.following, transfer{holds: 1, channel: ch, before: ch.last}
	if ch.last == nil {
		ch.first = t
	} else {
		ch.last.following = t
	}
	ch.last, ch.next[side], ch.next[1-side] = t, t, cmp.Or(ch.next[1-side], t)
	return t
}

// fill gives a transfer one of its sides.
func (t *transfer) fill(side int, how presence) {
	t.sides[side] = how
	next := &t.channel.next[side]
	for *next != nil && (*next).sides[side] != absent {
		*next = (*next).following
	}
}

// unlink takes a transfer off its channel.
func (c *channels) unlink(t *transfer) {
	ch := t.channel
	if t.before == nil {
		ch.first = t.following
	} else {
		t.before.following = t.following
	}
	if t.following == nil {
		ch.last = t.before
	} else {
		t.following.before = t.before
	}
	for side, next := range ch.next {
		if next == t {
			for ch.next[side] = t.following; ch.next[side] != nil && ch.next[side].sides[side] != absent; {
				ch.next[side] = ch.next[side].following
			}
		}
	}
	t.channel = nil
	c.release(t)
}

func (c *channels) release(t *transfer) {
	if t.holds--; t.holds == 0 {
		t.following, c.spare = c.spare, t
	}
}

// closeChannels tells of what is left on the channels at the end, in a stable order.
func (g *pairing) closeChannels() {
	maps.DeleteFunc(g.byKey, func(_ channelKey, ch *channel) bool { return ch.first == nil })
	for _, ch := range slices.SortedFunc(maps.Values(g.byKey), func(a, b *channel) int {
		return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from), cmp.Compare(a.comm, b.comm),
			cmp.Compare(a.tag, b.tag), cmp.Compare(a.partition, b.partition))
	}) {
		for ch.first != nil {
			g.conclude(ch.first, &ch.first.rare().receipt)
		}
	}
}

// tellOfSends finds the oldest send that is still on a channel, seldom enough for the search to cost little.
func (g *pairing) tellOfSends() {
	if g.untold < 1024+len(g.byKey) {
		return
	}
	g.untold = 0
	var oldest time.Duration
	searched := false
	for i := range g.listeners {
		if hear := g.listeners[i].Sent; hear != nil {
			if !searched {
				oldest, searched = g.oldestSend(), true
			}
			hear(oldest)
		}
	}
}

func (g *pairing) oldestSend() time.Duration {
	oldest := g.entering[0].Key
	for _, ch := range g.byKey {
		// Sends are in order on a channel, but for those that threads have swapped.
		for t, n := ch.first, 0; t != nil && n < mostSwapped; t, n = t.following, n+1 {
			if t.sides[sender] == recorded {
				oldest = min(oldest, t.Sent.Start)
			}
		}
	}
	return oldest
}
