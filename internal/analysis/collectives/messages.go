package collectives

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Message is a message inside a collective.
type Message struct {
	From, To End
	Bytes    int64
}

// End is where and when a message left or arrived.
type End struct {
	Rank experiment.Rank
	// Call completed the collective, if the message was seen during that, and else started it. It does
	// not exist if this end was not seen, or not in a recorded call.
	Call replay.Ref
	// Started started the collective. It is Call if that start was not recorded.
	Started replay.Ref
	Time    time.Duration
	// Kept is set if Call passes the filter.
	Kept bool
}

// Messages gives each message inside a collective once, after the calls at both its ends. A listener
// passes it all that its Paired and Collective hear, and calls End after the play.
type Messages struct {
	*joiner
	hear  func(*Message)
	links links
	// stray has the messages of calls that are not recorded as collectives, until their other ends come.
	stray map[channel][]Message
	// paused is set if such messages may have passed unseen, so that their order does not pair them.
	paused  bool
	message Message
}

type channel struct {
	comm     experiment.CommID
	from, to experiment.Rank
}

// NewMessages prepares for one play. What hear is given is valid until it returns.
func NewMessages(r *run.Run, hear func(*Message)) *Messages {
	m := &Messages{hear: hear, stray: map[channel][]Message{}}
	m.paused = slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return len(p.Pauses) > 0 })
	m.joiner = newJoiner(r, m.addParts)
	return m
}

// half returns a message with one end.
func (p *part) half(e *end) Message {
	call := &p.start
	if p.finish.Stack != 0 && e.time >= p.finish.Start && (!e.sent || e.time > p.start.end) {
		call = &p.finish
	}
	here := End{Rank: p.rank.Number, Time: e.time}
	if call.Stack != 0 {
		here.Call, here.Kept = call.Ref, call.kept
	}
	if here.Started = here.Call; p.start.Stack != 0 {
		here.Started = p.start.Ref
	}
	if e.sent {
		return Message{here, End{Rank: e.peer}, e.bytes}
	}
	return Message{End{Rank: e.peer}, here, e.bytes}
}

func (m *Messages) tell(message Message) {
	m.message = message
	m.hear(&m.message)
}

func (m *Messages) addParts(parts []*part) {
	if parts[0].id == 0 {
		m.addStray(parts[0])
		return
	}
	m.links.match(parts)
	for i, p := range parts {
		for j := range p.ends {
			e, other := &p.ends[j], m.links.of(i)[j]
			if other < 0 {
				m.tell(p.half(e))
			} else if e.sent {
				message, receiver := p.half(e), parts[find(parts, e.peer)]
				message.To = receiver.half(&receiver.ends[other]).To
				m.tell(message)
			}
		}
	}
}

func (m *Messages) addStray(p *part) {
	for i := range p.ends {
		e := &p.ends[i]
		message := p.half(e)
		key := channel{p.comm, message.From.Rank, message.To.Rank}
		waiting := m.stray[key]
		switch {
		case m.paused || p.start.Stack == 0 || e.peer == experiment.NoRank:
			m.tell(message)
			continue
		case len(waiting) == 0 || waiting[0].From.Call.Exists() == e.sent:
			m.stray[key] = append(waiting, message)
			continue
		case e.sent:
			message.To = waiting[0].To
		default:
			message.From, message.Bytes = waiting[0].From, waiting[0].Bytes
		}
		if m.stray[key] = waiting[1:]; len(waiting) == 1 {
			delete(m.stray, key)
		}
		m.tell(message)
	}
}

// End gives the messages that are left.
func (m *Messages) End() {
	m.flush()
	for _, key := range slices.SortedFunc(maps.Keys(m.stray), func(a, b channel) int {
		return cmp.Or(cmp.Compare(a.comm, b.comm), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	}) {
		for _, message := range m.stray[key] {
			m.tell(message)
		}
	}
}

// links pairs the ends in the parts of one collective: one rank's n-th send to another is that one's n-th receive from it.
type links struct {
	// first has the index at which each part's ends begin in the other two, and then their length.
	first []int
	// other has the index of each end's partner in its own part, or -1.
	other []int32
	// sorted has each part's indexes by direction and peer.
	sorted []int32
}

func (l *links) of(part int) []int32 { return l.other[l.first[part]:l.first[part+1]] }

// find returns the index of a rank's part, or -1.
func find(parts []*part, rank experiment.Rank) int {
	if rank >= 0 && int(rank) < len(parts) && parts[rank].rank.Number == rank {
		return int(rank)
	} else if at, found := slices.BinarySearchFunc(parts, rank, func(p *part, r experiment.Rank) int { return cmp.Compare(p.rank.Number, r) }); found {
		return at
	}
	return -1
}

// key orders ends by peer, with receives before sends.
func (e *end) key() int64 {
	if e.sent {
		return 2*int64(e.peer) + 1
	}
	return 2 * int64(e.peer)
}

func (l *links) match(parts []*part) {
	l.first = append(l.first[:0], 0)
	for i, p := range parts {
		l.first = append(l.first, l.first[i]+len(p.ends))
	}
	l.other, l.sorted = slices.Grow(l.other[:0], l.first[len(parts)]), slices.Grow(l.sorted[:0], l.first[len(parts)])
	for i, p := range parts {
		for j := range p.ends {
			l.other, l.sorted = append(l.other, -1), append(l.sorted, int32(j))
		}
		slices.SortFunc(l.sorted[l.first[i]:], func(a, b int32) int {
			return cmp.Or(cmp.Compare(p.ends[a].key(), p.ends[b].key()), cmp.Compare(a, b))
		})
	}
	for i, p := range parts {
		var receives []int32
		peer, to := experiment.NoRank, -1
		wanted := (&end{peer: p.rank.Number}).key()
		for _, send := range l.sorted[l.first[i]:l.first[i+1]] {
			if !p.ends[send].sent {
				continue
			}
			if p.ends[send].peer != peer {
				peer, receives = p.ends[send].peer, nil
				if to = find(parts, peer); to >= 0 {
					receives = l.sorted[l.first[to]:l.first[to+1]]
					at, _ := slices.BinarySearchFunc(receives, wanted, func(j int32, key int64) int { return cmp.Compare(parts[to].ends[j].key(), key) })
					receives = receives[at:]
				}
			}
			if len(receives) > 0 && parts[to].ends[receives[0]].key() == wanted {
				l.of(i)[send], l.of(to)[receives[0]], receives = receives[0], send, receives[1:]
			}
		}
	}
}
