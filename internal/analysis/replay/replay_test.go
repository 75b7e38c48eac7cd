package replay_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/base/spill"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// inEveryWay plays an experiment with batches of several sizes, from readers and from a spool.
func inEveryWay(t *testing.T, e *experiment.Experiment, check func(*testing.T, *replay.Replay)) {
	t.Helper()
	for _, spool := range []bool{false, true} {
		for _, size := range []int{0, 1, 3} {
			r := replay.New(e)
			r.BatchSize, r.Spool = size, spool
			t.Run(fmt.Sprintf("batch=%d,spool=%t", size, spool), func(t *testing.T) { check(t, r) })
		}
	}
}

func play(t *testing.T, r *replay.Replay, listener replay.Listener) {
	t.Helper()
	if err := r.Play(t.Context(), replay.Filter{}, listener); err != nil {
		t.Fatal(err)
	}
}

// names writes calls as thread:call, both from 0.
func names(refs ...replay.Ref) (text string) {
	for _, ref := range refs {
		if ref.Exists() {
			text += fmt.Sprintf(" %d:%d", ref.Thread, ref.Number-1)
		} else {
			text += " -"
		}
	}
	return text
}

func TestPairing(t *testing.T) {
	const longPause = "count=1099511627776"
	// A message is its sent, posted and received calls.
	for name, c := range map[string]struct{ text, want string }{
		"in order of posting": {`
			0 call 1 2 MPI_Send send peer=1 bytes=1
			0 call 2 3 MPI_Send send peer=1 bytes=2
			1 call 1 2 MPI_Irecv post peer=any request=a
			1 call 2 3 MPI_Irecv post peer=0 request=b
			1 call 3 4 MPI_Wait receive peer=0 bytes=2 request=b
			1 call 4 5 MPI_Wait receive peer=0 bytes=1 request=a`,
			"message 0:0 1:0 1:3; message 0:1 1:1 1:2"},
		"by tag and communicator": {`
			comm c members=1,0
			0 call 1 2 MPI_Send send peer=1 tag=1
			0 call 2 3 MPI_Send send peer=1 tag=2
			0 call 3 4 MPI_Send send peer=1 tag=1 comm=c
			1 call 4 5 MPI_Recv receive peer=0 tag=1 comm=c
			1 call 5 6 MPI_Recv receive peer=0 tag=2
			1 call 6 7 MPI_Recv receive peer=0 tag=1`,
			"message 0:0 1:2 1:2; message 0:1 1:1 1:1; message 0:2 1:0 1:0"},
		"across threads": {`
			0.2 call 1 2 MPI_Isend send peer=1 request=s
			0.1 call 2 3 MPI_Send send peer=1
			0.1 call 3 4 MPI_Wait done request=s
			1.2 call 1 2 MPI_Irecv post peer=0 request=a
			1.1 call 2 3 MPI_Irecv post peer=0 request=b
			1.1 call 3 4 MPI_Wait receive peer=0 request=a
			1.2 call 4 5 MPI_Wait receive peer=0 request=b`,
			"message 0:0 2:0 3:1; message 1:0 3:0 2:1"},
		"concurrent receives in the order in which they end": {`
			0 call 2 2 MPI_Send send peer=1
			0 call 4 4 MPI_Send send peer=1
			0 call 6 6 MPI_Send send peer=1
			1.1 call 0 7 MPI_Recv receive peer=0
			1.2 call 0.5 5 MPI_Mprobe match peer=0 request=m
			1.2 call 5 8 MPI_Mrecv receive peer=0 request=m
			1.3 call 1 3 MPI_Recv receive peer=0`,
			"message 0:0 3:0 3:0; message 0:1 2:0 2:1; message 0:2 1:0 1:0"},
		"concurrent receives by their sizes": {`
			0 call 0 0 MPI_Send send peer=1 bytes=1
			0 call 0 0 MPI_Send send peer=1 bytes=2
			1.1 call 1 4 MPI_Recv receive peer=0 bytes=2
			1.2 call 2 3 MPI_Recv receive peer=0 bytes=1`,
			"message 0:0 2:0 2:0; message 0:1 1:0 1:0"},
		"concurrent sends by their sizes": {`
			0.1 call 0 2 MPI_Send send peer=1 bytes=1
			0.2 call 1 2 MPI_Send send peer=1 bytes=2
			1 call 3 4 MPI_Recv receive peer=0 bytes=2
			1 call 5 6 MPI_Recv receive peer=0 bytes=1`,
			"message 0:0 2:1 2:1; message 1:0 2:0 2:0"},
		"partitioned in order of creation": {`
			0 call 1 1 MPI_Start send peer=1 bytes=2 request=b partitioned request=b count=2
			0 call 2 2 MPI_Start send peer=1 bytes=1 request=a partitioned request=a count=1
			0 call 3 3 MPI_Send send peer=1 bytes=3
			1 call 1 1 MPI_Irecv post peer=0 request=c
			1 call 2 2 MPI_Start post peer=0 request=a partitioned request=a count=1
			1 call 3 3 MPI_Start post peer=0 request=b partitioned request=b count=2
			1 call 4 5 MPI_Waitall receive peer=0 bytes=1 request=a receive peer=0 bytes=2 request=b receive peer=0 bytes=3 request=c`,
			"message 0:0 1:2 1:3; message 0:1 1:1 1:3; message 0:2 1:0 1:3"},
		"cancelled and failed": {`
			0 call 1 2 MPI_Startall send peer=1 request=a send peer=1 request=b
			0 call 2 3 MPI_Waitall cancelled request=a failed request=b
			0 call 3 4 MPI_Send send peer=1
			1 call 1 2 MPI_Startall post peer=0 request=a post peer=0 request=b
			1 call 2 3 MPI_Waitall cancelled request=a failed request=b
			1 call 3 4 MPI_Recv receive peer=0`,
			"message 0:2 1:2 1:2"},
		"truncated, freed and open": {`
			0 call 1 2 MPI_Isend send peer=1 request=s
			0 call 2 3 MPI_Send send peer=1
			0 call 3 4 MPI_Send send peer=1
			1 call 1 2 MPI_Irecv post peer=any request=a
			1 call 2 3 MPI_Irecv post peer=0 request=b
			1 call 3 4 MPI_Wait failed peer=0 request=a freed request=b
			1 call 4 5 MPI_Irecv post peer=0 request=c`,
			"message 0:0 1:0 -; message 0:1 1:1 -; message 0:2 1:3 -; open 1:3 peer 0"},
		"loose": {`
			0 call 1 2 MPI_Send send peer=1 bytes=8
			0 call 2 3 MPI_Send send peer=1 tag=1
			0 call 3 4 MPI_Send send peer=any
			1 call 1 2 MPI_Recv receive peer=0 bytes=4
			1 call 2 3 MPI_Recv receive peer=0 tag=2
			1 call 3 4 MPI_Recv receive peer=any`,
			"message 0:0 1:0 1:0; mismatched 1:0 peer 0; unreceived 0:1 peer 1; unsent 1:1 peer 0"},
		"a receive that ends before its send": {`
			0 call 1 2 MPI_Barrier
			0 call 8 9 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=0`,
			"message 0:1 1:0 1:0"},
		"jobs apart": {`
			job ranks=2
			0 call 1 2 MPI_Send send peer=1
			job ranks=2
			1 call 1 2 MPI_Recv receive peer=0`,
			"unreceived 0:0 peer 1; unsent 1:0 peer 0"},
		"messages across pauses": {`
			0 call 1 2 MPI_Send send peer=1
			0 unrecorded 3 3 skipped-sends peer=1 ` + longPause + `
			0 call 4 5 MPI_Send send peer=1
			1 unrecorded 3 3 skipped-receives peer=0 ` + longPause + `
			1 call 4 5 MPI_Recv receive peer=0
			1 call 5 6 MPI_Recv receive peer=0`,
			"message 0:2 1:2 1:2; paused 0:0 peer 1; paused 1:1 peer 0"},
		"collectives across pauses": {`
			0 call 1 2 MPI_Barrier collective
			0 unrecorded 3 3 skipped-collectives ` + longPause + `
			0 call 5 6 MPI_Barrier collective
			1 unrecorded 3 3 skipped-collectives ` + longPause + `
			1 call 4 5 MPI_Barrier collective
			1 call 5 6 MPI_Barrier collective`,
			"collective 0:0; collective 0:2 1:2; collective 1:1; paused 0:0 peer 1; paused 1:1 peer 0"},
		"collectives": {`
			0 call 1 2 MPI_Ibarrier collective request=a
			0 call 2 3 MPI_Bcast collective pattern=root-to-all root=0
			0 call 3 4 MPI_Wait done request=a
			0 call 4 5 MPI_Barrier collective
			1 call 1 2 MPI_Ibarrier collective request=a
			1 call 2 3 MPI_Bcast collective pattern=root-to-all root=1`,
			"collective 0:0 1:0; collective 0:1 1:1; collective 0:3; mismatched 1:1 peer 0; missing 0:3 peer 1"},
		"intercommunicator": {`
			comm c members=1,0 remote=2
			0 call 1 2 MPI_Bcast collective comm=c pattern=root-to-all root=0
			1 call 1 2 MPI_Bcast collective comm=c pattern=bystander
			2 call 1 2 MPI_Bcast collective comm=c pattern=root-to-all root=0`,
			"collective 0:0 1:0 2:0"},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryWay(t, experimenttest.Open(t, c.text), func(t *testing.T, r *replay.Replay) {
				var lines []string
				problems := []string{"unreceived", "unsent", "open", "missing", "mismatched", "paused"}
				play(t, r, replay.Listener{
					Message: func(m *replay.Message) { lines = append(lines, "message"+names(m.Sent, m.Posted, m.Received)) },
					Loose: func(l *replay.Loose) {
						lines = append(lines, fmt.Sprint(problems[l.Problem], names(l.Call), " peer ", l.Peer))
					},
					Collective: func(c *replay.Collective) {
						var members []string
						for _, arrival := range c.Arrivals {
							members = append(members, names(arrival.Ref))
						}
						slices.Sort(members)
						lines = append(lines, "collective"+strings.Join(members, ""))
					},
				})
				if slices.Sort(lines); strings.Join(lines, "; ") != c.want {
					t.Errorf("got  %s\nwant %s", strings.Join(lines, "; "), c.want)
				}
			})
		})
	}
}

// The generator knows which receive took each send. Its requests outlive the smaller lookaheads.
func TestRandomProgramsPairAsTheyWereMade(t *testing.T) {
	for seed := range uint64(12) {
		text, exchanges := experimenttest.Random{Seed: seed, Ranks: 2 + int(seed%4), Steps: 600, Polls: true}.Text()
		inEveryWay(t, experimenttest.Open(t, text), func(t *testing.T, r *replay.Replay) {
			got, sends, latest := make([]*experimenttest.Exchange, len(exchanges)), 0, time.Duration(0)
			play(t, r, replay.Listener{
				Paired: func(e *replay.Event) {
					if e.Kind == experiment.Call && e.End < latest {
						t.Errorf("a call that ends at %v follows one that ends at %v", e.End, latest)
					} else if e.Kind == experiment.Call {
						latest = e.End
					}
					for i := range e.Ops {
						if e.Ops[i].Sends() {
							sends++
						}
					}
				},
				Message: func(m *replay.Message) {
					from, to := r.Threads[m.Sent.Thread].Rank.Number, r.Threads[m.Posted.Thread].Rank.Number
					got[m.Bytes-1] = &experimenttest.Exchange{From: int(from), To: int(to), Bytes: m.Bytes, Sent: m.Sent.Start, Received: m.Arrived}
				},
			})
			if diff := cmp.Diff(exchanges, got); diff != "" || sends != len(exchanges) || r.Unpaired != 0 {
				t.Errorf("seed %d: %d sends of %d, %d unpaired\n%s", seed, sends, len(exchanges), r.Unpaired, diff)
			}
		})
	}
}

func TestAnExchangeReceivesWhatWasSent(t *testing.T) {
	e := experimenttest.Open(t, `
		0 call 1 2 MPI_Isendrecv post peer=1 request=a
		0 call 2 4 MPI_Wait receive peer=1 bytes=800 request=a
		1 call 3 4 MPI_Send send peer=0 bytes=8`)
	inEveryWay(t, e, func(t *testing.T, r *replay.Replay) {
		var received int64
		play(t, r, replay.Listener{Calls: true, Event: func(e *replay.Event) {
			if e.Ops[0].Kind == experiment.OpReceive {
				received += e.Ops[0].Bytes
			}
		}})
		if received != 8 || r.Unpaired != 0 {
			t.Errorf("%d bytes were received, and %d operations do not pair", received, r.Unpaired)
		}
	})
}

func TestShifts(t *testing.T) {
	const s, apart = time.Second, "clock a ranks=0\nclock b ranks=1\n"
	for name, c := range map[string]struct {
		text string
		want []time.Duration
	}{
		"none needed": {apart + `
			0 call 2 3 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=0`, []time.Duration{0, 0}},
		"never on one clock": {`
			0 call 5 6 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=0`, []time.Duration{0, 0}},
		"a clock's ranks together": {`
			clock b ranks=1-2
			0 call 5 6 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=0
			2 call 1 2 MPI_Barrier`, []time.Duration{0, 3 * s, 3 * s}},
		"passed along a chain": {apart + `
			2 call 5 6 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=2
			1 call 2 3 MPI_Send send peer=0
			0 call 1 3 MPI_Recv receive peer=1`, []time.Duration{2 * s, 3 * s, 0}},
		"drift splits the difference": {apart + `
			0 call 5 6 MPI_Send send peer=1
			0 call 6 7 MPI_Recv receive peer=1
			1 call 0 1 MPI_Recv receive peer=0
			1 call 7 8 MPI_Send send peer=0`, []time.Duration{0, 2 * s}},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryWay(t, experimenttest.Open(t, c.text), func(t *testing.T, r *replay.Replay) {
				got := make([]time.Duration, len(r.Threads))
				play(t, r, replay.Listener{Calls: true, Timed: true, Event: func(e *replay.Event) {
					if recorded := r.Threads[e.Thread].Calls.Events(); e.Number == 1 && recorded.Next() {
						got[e.Thread] = e.Start - recorded.Event().Start
					}
				}})
				if !slices.Equal(got, c.want) {
					t.Errorf("got %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestALoopOverManyPollsIsFolded(t *testing.T) {
	const sites, rounds = 6, 500
	var text strings.Builder
	for i := range sites * rounds {
		fmt.Fprintf(&text, "0 polls %dms %dms f%d>MPI_Test busy=1ms\n", 2*i, 2*i+1, i%sites)
	}
	text.WriteString("0 call 6s 7s MPI_Wait receive peer=1\n1 call 6s 6s MPI_Send send peer=0")
	var polls int64
	var waited time.Duration
	play(t, replay.New(experimenttest.Open(t, text.String())), replay.Listener{Paired: func(e *replay.Event) {
		if e.Kind == experiment.Polls && e.Wait != nil {
			polls, waited = polls+e.Count, waited+e.Wait.LateSender
		}
	}})
	if polls != sites*rounds || waited != sites*rounds*time.Millisecond {
		t.Errorf("%d polls waited %v", polls, waited)
	}
}

func TestAPlayEndsWithItsContextOrAListenersError(t *testing.T) {
	text, _ := experimenttest.Random{Ranks: 3, Steps: 3000}.Text()
	inEveryWay(t, experimenttest.Open(t, text), func(t *testing.T, r *replay.Replay) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if err := r.Play(ctx, replay.Filter{}, replay.Listener{Paired: func(*replay.Event) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		full := &spill.Error{}
		for given, want := range map[error]error{full: full, replay.ErrEnough: nil} {
			heard := 0
			err := r.Play(t.Context(), replay.Filter{}, replay.Listener{Paired: func(*replay.Event) { heard++ }, Err: func() error { return given }})
			if !errors.Is(err, want) || heard > 1000 {
				t.Errorf("after %d events, got %v and want %v", heard, err, want)
			}
		}
	})
}
