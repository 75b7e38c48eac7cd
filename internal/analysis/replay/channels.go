package replay

import (
	"cmp"
	"iter"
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
	// chained is the next channel in its bucket.
	chained *channel
}

// sendHalf is what the sender gives to a transfer.
type sendHalf struct {
	Sent           Ref
	bytes          int64
	Index          int32
	kept, buffered bool
	signal         bool
}

func (s *sendHalf) id() SendID { return SendID{s.Sent, s.Index} }

// A transfer is one message, or a run of operations that one side skipped and the other has yet to match.
type transfer struct {
	sendHalf
	posted Ref
	// completes is, for each side, the start of the call that ends its request.
	completes [2]time.Duration
	number    uint32
	sides     [2]presence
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
	// buckets is a hash table, in which so many channels are chained. A map would take as much room again as they do.
	buckets []*channel
	chained int
	spare   *transfer
	// numbered is the number of the latest transfer.
	numbered uint32
	// untold counts the sends since the listeners' Sent was last called.
	untold int
}

const leastBuckets = 1 << 12

func newChannels() channels { return channels{buckets: make([]*channel, leastBuckets)} }

func (c *channels) bucket(key *channelKey) **channel {
	hash := (uint64(uint32(key.from))<<32 | uint64(uint32(key.to))) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32 ^ uint64(key.comm)<<32 ^ uint64(key.partition)<<16 ^ uint64(uint32(key.tag))) * 0xd6e8feb86659fd93
	return &c.buckets[hash>>32*uint64(len(c.buckets))>>32]
}

func (c *channels) channel(key channelKey) *channel {
	for ch := *c.bucket(&key); ch != nil; ch = ch.chained {
		if ch.channelKey == key {
			return ch
		}
	}
	if c.chained >= len(c.buckets) {
		c.prune()
	}
	ch := &channel{channelKey: key}
	c.insert(ch)
	return ch
}

func (c *channels) insert(ch *channel) {
	bucket := c.bucket(&ch.channelKey)
	ch.chained, *bucket = *bucket, ch
	c.chained++
}

// prune drops the empty channels, and makes room for as many again as are left.
func (c *channels) prune() {
	kept := slices.Collect(c.inUse())
	c.buckets, c.chained = make([]*channel, 2*len(kept)+leastBuckets), 0
	for _, ch := range kept {
		c.insert(ch)
	}
}

// inUse yields the channels that have a transfer.
func (c *channels) inUse() iter.Seq[*channel] {
	return func(yield func(*channel) bool) {
		for _, ch := range c.buckets {
			for ; ch != nil; ch = ch.chained {
				if ch.first != nil && !yield(ch) {
					return
				}
			}
		}
	}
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
	c.numbered++
	c.spare, *t = t.following, transfer{} // A literal with fields would be built aside and copied, which stalls.
	t.number, t.holds, t.channel, t.before = c.numbered, 1, ch, ch.last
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
	for _, ch := range slices.SortedFunc(g.inUse(), func(a, b *channel) int {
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
	if g.untold < len(g.buckets)/4+g.chained {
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
	for ch := range g.inUse() {
		// Sends are in order on a channel, but for those that threads have swapped.
		for t, n := ch.first, 0; t != nil && n < mostSwapped; t, n = t.following, n+1 {
			if t.sides[sender] == recorded {
				oldest = min(oldest, t.Sent.Start)
			}
		}
	}
	return oldest
}
