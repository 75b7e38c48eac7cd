package inside

import (
	"slices"

	"github.com/waitall/waitall/experiment"
)

// Hop is a message that was sent, with its round: one more than the latest round that its sender
// had received by then.
type Hop struct {
	From, To experiment.Rank
	Round    int
	Bytes    int64
}

// player replays one part.
type player struct {
	rank  experiment.Rank
	left  []Message
	round int
}

// replay passes the messages of one collective again, to learn their order without comparing clocks.
type replay struct {
	players  map[experiment.Rank]*player
	ready    []*player
	inFlight map[[2]experiment.Rank][]int
	hops     []Hop
}

// Hops returns the messages sent in the parts of one collective, each sender's in order.
func Hops(parts []*Part) []Hop {
	r := replay{players: map[experiment.Rank]*player{}, inFlight: map[[2]experiment.Rank][]int{}}
	for _, part := range parts {
		r.players[part.Rank] = &player{rank: part.Rank, left: slices.Clone(part.Messages)}
		r.ready = append(r.ready, r.players[part.Rank])
	}
	for len(r.ready) > 0 {
		for len(r.ready) > 0 {
			next := r.ready[0]
			r.ready = r.ready[1:]
			r.play(next)
		}
		// Whoever still waits has a receive whose send was not seen, or that was noted when it was
		// posted. Its next send cannot have depended on that.
		for _, part := range parts {
			p := r.players[part.Rank]
			if at := slices.IndexFunc(p.left, func(m Message) bool { return m.Sent }); at > 0 {
				send := p.left[at]
				copy(p.left[1:], p.left[:at])
				p.left[0] = send
				r.ready = append(r.ready, p)
			}
		}
	}
	return r.hops
}

func (r *replay) play(p *player) {
	for ; len(p.left) > 0; p.left = p.left[1:] {
		m := p.left[0]
		if m.Sent {
			link := [2]experiment.Rank{p.rank, m.Peer}
			r.inFlight[link] = append(r.inFlight[link], p.round+1)
			r.hops = append(r.hops, Hop{p.rank, m.Peer, p.round + 1, m.Bytes})
			if receiver := r.players[m.Peer]; receiver != nil {
				r.ready = append(r.ready, receiver)
			}
			continue
		}
		link := [2]experiment.Rank{m.Peer, p.rank}
		rounds := r.inFlight[link]
		if len(rounds) == 0 {
			return
		}
		p.round, r.inFlight[link] = max(p.round, rounds[0]), rounds[1:]
	}
}
