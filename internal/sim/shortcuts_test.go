package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// transcript is an Observer that keeps one rank's times and operations, and what its program adds.
type transcript struct {
	unobserved
	lines      []string
	background []string // apart, since a message at the very end of a call may go to the next
}

func (t *transcript) add(values ...any)                 { t.lines = append(t.lines, fmt.Sprint(values...)) }
func (t *transcript) Enter(call Call, at time.Duration) { t.add(call, at) }
func (t *transcript) Leave(at time.Duration)            { t.add(at) }

func (t *transcript) Op(op Op) uint64 {
	if (op.Kind == OpInnerSend || op.Kind == OpInnerReceive) && op.Request != 0 {
		t.background = append(t.background, fmt.Sprint(op))
	} else {
		t.add(op)
	}
	return uint64(len(t.lines))
}

// randomRank is one rank of a random program. All ranks draw the same numbers from shared.
type randomRank struct {
	*Comm
	shared, own *rand.Rand
	transcript  *transcript
	pending     []*Request
	received    []Slice[int]
}

// pause takes so uneven a time that no two ranks act at once, for then either might come first.
func (r *randomRank) pause() { r.owner.Compute(time.Duration(1 + r.own.IntN(1e9))) }

func (r *randomRank) data(length int) Slice[int] {
	data := make(Slice[int], length)
	data[0] = r.own.IntN(1000)
	return data
}

// length is now and then beyond the eager limit.
func (r *randomRank) length() int {
	if r.Size() < 20 && r.shared.IntN(8) == 0 {
		return EagerLimit/8 + 1
	}
	return 1 + r.shared.IntN(4)
}

func (r *randomRank) startReceive(length, from, tag int) {
	in := make(Slice[int], length)
	r.pause()
	r.pending, r.received = append(r.pending, r.Irecv(in, from, tag)), append(r.received, in)
}

// shift starts messages round the ring, with the receives before or after the sends.
func (r *randomRank) shift(tag int) {
	length, count, first := r.length(), 1+r.shared.IntN(3), r.own.IntN(2) == 0
	mode := []Mode{Standard, Standard, Standard, Buffered, Synchronous}[r.shared.IntN(5)]
	for _, receives := range []bool{first, !first} {
		for distance := 1; distance <= count; distance++ {
			if receives {
				r.startReceive(length, Any, tag)
			} else {
				r.pause()
				r.pending = append(r.pending, r.Isend(mode, r.data(length), (r.rank+distance)%r.Size(), tag))
			}
		}
	}
}

// cancelBoth races a send and its receive with their cancellations.
func (r *randomRank) cancelBoth(tag int) {
	r.startReceive(1, (r.rank+r.Size()-1)%r.Size(), tag)
	r.pause()
	r.pending = append(r.pending, r.Isend(Standard, r.data(1), (r.rank+1)%r.Size(), tag))
	for _, q := range slices.Backward(r.pending[len(r.pending)-2:]) {
		r.pause()
		r.transcript.add(Cancel(q))
	}
}

func (r *randomRank) waitall() error {
	_, err := Completion{Function: "MPI_Waitall"}.Complete(r.pending, func(_ int, s Status) { r.transcript.add(s) })
	for _, data := range r.received {
		r.transcript.add(data[0])
	}
	r.pending, r.received = nil, nil
	return err
}

func (r *randomRank) run() error {
	ordered := Elementwise(func(a, b int) int { return 3*a + b })
	for tag := range 14 {
		r.pause()
		switch r.shared.IntN(8) {
		case 0, 1:
			r.shift(tag)
		case 2:
			r.cancelBoth(tag)
		case 3:
			r.Barrier()
		case 4:
			data := r.data(r.length())
			r.Allreduce(data, data, ordered)
			r.transcript.add(data[0])
		case 5:
			if r.Size() < 20 {
				r.pending = append(r.pending, r.Ibcast(r.data(1), 0))
			}
		default:
			if err := r.waitall(); err != nil {
				return err
			}
		}
	}
	return r.waitall()
}

func transcribe(t *testing.T, config Config, seed uint64) []transcript {
	t.Helper()
	transcripts := make([]transcript, config.Ranks)
	config.Observe = func(rank int) Observer { return &transcripts[rank] }
	err := NewJob(config, func(world *Comm) error {
		shared, own := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, uint64(1+world.rank)))
		return (&randomRank{Comm: world, shared: shared, own: own, transcript: &transcripts[world.rank]}).run()
	}).Run()
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	return transcripts
}

func TestShortcutsChangeNothingThatARankSees(t *testing.T) {
	for seed := range uint64(90) {
		config := Config{
			Ranks: 1 + int(seed%11), Declared: true,
			Network:    Network{Latency: 100*time.Millisecond + 7, Bandwidth: 100_003},
			Algorithms: Algorithms{RingAllreduce: seed%3 == 1},
		}
		if seed%60 == 0 {
			config.Ranks = 2<<stint + int(seed) // for more than one pass
		}
		got := transcribe(t, config, seed)
		config.inTimeOrder = true
		for rank, want := range transcribe(t, config, seed) {
			got[rank].add(got[rank].background)
			want.add(want.background)
			for i, line := range want.lines {
				if saw := got[rank].lines[i]; saw != line {
					t.Fatalf("seed %d: after %q rank %d saw %s, want %s", seed, want.lines[max(i-8, 0):i], rank, saw, line)
				}
			}
		}
	}
}
