package counts

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Flow is some of the messages that a rank sent.
type Flow struct {
	// Key is the receiving rank, or the number of bits in the messages' size.
	Key             int32
	Messages, Bytes int64
}

// Flows has, for each of the replay's Ranks, its flows in order of key.
type Flows [][]Flow

// ByReceiver and BySize divide the sends that mpisend counts.
var (
	ByReceiver = sendsBy(func(send *experiment.Op) int32 { return int32(send.Peer) })
	BySize     = sendsBy(func(send *experiment.Op) int32 { return int32(bits.Len64(uint64(send.Bytes))) })
)

func sendsBy(keyOf func(*experiment.Op) int32) *run.Analysis[Flows] {
	return &run.Analysis[Flows]{Selective: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[Flows]) {
		tally := NewFlowTally(r)
		return replay.Listener{
			Calls: true, Ranks: func(rank *replay.Rank) bool { return r.Selected.Has(rank.Number) }, EndRank: tally.EndRank,
			Event: func(e *replay.Event) {
				for i := range e.Ops {
					if op := &e.Ops[i]; op.Kept && op.Sends() {
						tally.Add(r.Threads[e.Thread].Rank, keyOf(&op.Op), op.Bytes)
					}
				}
			},
		}, run.Result(tally.Flows)
	}}
}

// FlowTally makes Flows. Different ranks may be added to concurrently.
type FlowTally struct {
	Flows Flows
	// places has, for a rank with many flows, the index of each.
	places []map[int32]int32
}

// NewFlowTally returns an empty tally.
func NewFlowTally(r *run.Run) *FlowTally {
	return &FlowTally{make(Flows, len(r.Ranks)), make([]map[int32]int32, len(r.Ranks))}
}

// Add adds a message.
func (t *FlowTally) Add(rank *replay.Rank, key int32, bytes int64) {
	const mostSearched = 16
	own, places := t.Flows[rank.Index], t.places[rank.Index]
	at := slices.IndexFunc(own[:min(len(own), mostSearched)], func(f Flow) bool { return f.Key == key })
	if at < 0 {
		if at = int(places[key]); at == 0 {
			at, own = len(own), append(own, Flow{Key: key})
			if t.Flows[rank.Index] = own; at == mostSearched {
				t.places[rank.Index] = map[int32]int32{}
			}
			if at >= mostSearched {
				t.places[rank.Index][key] = int32(at)
			}
		}
	}
	own[at].Messages++
	own[at].Bytes += bytes
}

// EndRank puts a rank's flows in order.
func (t *FlowTally) EndRank(rank *replay.Rank) {
	t.places[rank.Index] = nil
	slices.SortFunc(t.Flows[rank.Index], func(a, b Flow) int { return cmp.Compare(a.Key, b.Key) })
}
