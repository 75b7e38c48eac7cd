package counts

import (
	"cmp"
	"context"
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
	ByReceiver = flowsBy(experiment.OpSend, peerOf)
	BySize     = flowsBy(experiment.OpSend, func(send *experiment.Op) int32 { return int32(bits.Len64(uint64(send.Bytes))) })
)

// PutsByTarget and GetsByTarget divide the one-sided calls that mpibytesput and mpibytesget count.
var (
	PutsByTarget = flowsBy(experiment.OpPut, peerOf)
	GetsByTarget = flowsBy(experiment.OpGet, peerOf)
)

func peerOf(op *experiment.Op) int32 { return int32(op.Peer) }

func flowsBy(kind experiment.OpKind, keyOf func(*experiment.Op) int32) *run.Analysis[Flows] {
	return &run.Analysis[Flows]{Selective: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[Flows]) {
		tally := NewFlowTally(r)
		return replay.Listener{
			Calls: true, Ranks: func(rank *replay.Rank) bool { return r.Selected.Has(rank.Number) }, EndRank: tally.EndRank,
			Sum: func(e *replay.Event, times int64) {
				for i := range e.Ops {
					if op := &e.Ops[i]; op.Kept && op.Kind == kind && op.Fate != replay.Withdrawn {
						tally.Add(r.Threads[e.Thread].Rank, keyOf(&op.Op), times, op.Bytes)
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

// Add adds so many messages of one size.
func (t *FlowTally) Add(rank *replay.Rank, key int32, messages, bytes int64) {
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
	own[at].Messages += messages
	own[at].Bytes += messages * bytes
}

// EndRank puts a rank's flows in order, and drops those whose messages were all taken back.
func (t *FlowTally) EndRank(rank *replay.Rank) {
	t.places[rank.Index] = nil
	t.Flows[rank.Index] = slices.DeleteFunc(t.Flows[rank.Index], func(f Flow) bool { return f.Messages == 0 })
	slices.SortFunc(t.Flows[rank.Index], byKey)
}

// Pair is the messages from one rank to another.
type Pair struct {
	From, To        experiment.Rank
	Messages, Bytes int64
}

// Matrix is the messages between the ranks of some runs. It shares their Flows, and so takes little room.
type Matrix struct{ senders []sender }

type sender struct {
	rank  experiment.Rank
	flows []Flow
}

// MatrixOf adds up an analysis whose keys are receiving ranks, such as ByReceiver, over runs and their jobs.
func MatrixOf(ctx context.Context, runs []*run.Run, of *run.Analysis[Flows]) (m Matrix, err error) {
	for _, r := range runs {
		flows, err := of.Of(ctx, r)
		if err != nil {
			return m, err
		}
		for i, own := range flows {
			m.senders = append(m.senders, sender{r.Ranks[i].Number, own})
		}
	}
	slices.SortFunc(m.senders, func(a, b sender) int { return cmp.Compare(a.rank, b.rank) })
	return m, nil
}

// Pairs yields the pairs in order of sender and receiver.
func (m Matrix) Pairs(yield func(Pair) bool) {
	var flows []Flow
	for i, s := range m.senders {
		if flows = append(flows, s.flows...); i+1 < len(m.senders) && m.senders[i+1].rank == s.rank {
			continue
		}
		for _, f := range addUp(flows) {
			if !yield(Pair{s.rank, experiment.Rank(f.Key), f.Messages, f.Bytes}) {
				return
			}
		}
		flows = flows[:0]
	}
}

// Largest returns the n pairs with the most bytes, in that order, or nil if there are no more than n in all.
func (m Matrix) Largest(n int) (pairs []Pair) {
	cut := func() {
		slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(b.Bytes, a.Bytes) })
		pairs = pairs[:n]
	}
	count := 0
	for pair := range m.Pairs {
		if count, pairs = count+1, append(pairs, pair); len(pairs)/2 >= n {
			cut()
		}
	}
	if count <= n {
		return nil
	}
	cut()
	return pairs
}

// SizeBin is the messages of Least to Most bytes.
type SizeBin struct{ Least, Most, Messages, Bytes int64 }

// Sizes adds up BySize over runs, as bins that double in size. Empty bins are left out.
func Sizes(ctx context.Context, runs []*run.Run) (bins []SizeBin, err error) {
	var sums []Flow
	for _, r := range runs {
		flows, err := BySize.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, own := range flows {
			sums = addUp(append(sums, own...))
		}
	}
	for _, sum := range sums {
		below := uint64(1) << sum.Key
		bins = append(bins, SizeBin{int64(below / 2), int64(below - 1), sum.Messages, sum.Bytes})
	}
	return bins, nil
}

// addUp puts flows in order and joins those with the same key, in place.
func addUp(flows []Flow) []Flow {
	slices.SortFunc(flows, byKey)
	sums := flows[:0]
	for _, f := range flows {
		if last := len(sums) - 1; last >= 0 && sums[last].Key == f.Key {
			sums[last].Messages += f.Messages
			sums[last].Bytes += f.Bytes
		} else {
			sums = append(sums, f)
		}
	}
	return sums
}

func byKey(a, b Flow) int { return cmp.Compare(a.Key, b.Key) }
