package mpi_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/mpi"
)

// A byte takes a nanosecond on the test network.
const latency = time.Microsecond

func simulate(ranks int, body func(*mpi.Comm) error) error {
	return mpi.Run(mpi.Config{Ranks: ranks, Latency: latency, Bandwidth: 1e9, Declared: true}, body)
}

// run runs a job whose calls must all succeed, as check asserts.
func run(t *testing.T, ranks int, body func(*mpi.Comm)) {
	t.Helper()
	if err := simulate(ranks, func(w *mpi.Comm) error { body(w); return nil }); err != nil {
		t.Fatal(err)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestEagerAndRendezvousTimes(t *testing.T) {
	for size, want := range map[int][2]string{1000: {"0s", "1ms"}, 100_000: {"1.101ms", "1.101ms"}} {
		run(t, 2, func(w *mpi.Comm) {
			data := make([]byte, size)
			if w.Rank() == 0 {
				data[0] = 42
				check(mpi.Send(w, data, 1, 0))
				data[0] = 0
			} else {
				w.Compute(time.Millisecond)
				must(mpi.Recv(w, data, 0, 0))
				expect(t, "42", data[0])
			}
			expect(t, want[w.Rank()], w.Now())
		})
	}
}

func TestWildcardsFollowVirtualTime(t *testing.T) {
	run(t, 4, func(w *mpi.Comm) {
		if w.Rank() > 0 {
			w.Compute(time.Duration(4-w.Rank()) * time.Second)
			check(mpi.Send(w, []byte{1}, 0, w.Rank()))
			return
		}
		for _, want := range []string{"{3 3 1 false} 1.000001001s", "{2 2 1 false} 2.000001001s", "{1 1 1 false} 3.000001001s"} {
			expect(t, want, must(mpi.Recv(w, make([]byte, 8), mpi.AnySource, mpi.AnyTag)), w.Now())
		}
	})
}

func TestReceivesMatchInPostingOrder(t *testing.T) {
	run(t, 1, func(w *mpi.Comm) {
		got := make([]int, 3)
		requests := []*mpi.Request{
			mpi.Irecv(w, got[:1], 0, 9), mpi.Irecv(w, got[1:2], mpi.AnySource, 5), mpi.Irecv(w, got[2:], 0, mpi.AnyTag),
			mpi.Isend(w, []int{1}, 0, 5), mpi.Isend(w, []int{2}, 0, 5), mpi.Isend(w, []int{3}, 0, 9),
		}
		must(mpi.Waitall(requests...))
		expect(t, "[3 1 2]", got)
	})
}

func TestWaitanyTakesALaterSendThatArrivesFirst(t *testing.T) {
	run(t, 3, func(w *mpi.Comm) {
		switch w.Rank() {
		case 0:
			requests := []*mpi.Request{mpi.Irecv(w, make([]byte, 50_000), 1, 0), nil, mpi.Irecv(w, []byte{}, 2, 0)}
			for _, want := range []string{"2 <nil> 11µs", "0 <nil> 51µs", "-1 <nil> 51µs"} {
				index, _, err := mpi.Waitany(requests...)
				expect(t, want, index, err, w.Now())
			}
		case 1:
			check(mpi.Send(w, make([]byte, 50_000), 0, 0))
		case 2:
			w.Compute(10 * time.Microsecond)
			check(mpi.Send(w, []byte{}, 0, 0))
		}
	})
}

func TestPolls(t *testing.T) {
	run(t, 1, func(w *mpi.Comm) {
		receive, send := mpi.Irecv(w, []byte{}, 0, 0), mpi.Isend(w, []byte{}, 0, 0)
		done, _, err := mpi.Testall(receive, send)
		expect(t, "false <nil>", done, err)
		_, indices, _, err := mpi.Testsome(receive, send)
		expect(t, "[1] <nil>", indices, err)
		for !done {
			done, _, _, err = mpi.Testany(receive, send)
			check(err)
		}
		expect(t, "1µs", w.Now())
		indices, _, err = mpi.Waitsome(receive, send)
		expect(t, "[] <nil>", indices, err)
		expect(t, "{-2 -1 0 false}", must(mpi.Wait(mpi.Irecv(w, []byte{}, mpi.ProcNull, 3))))
	})
}

func TestTruncation(t *testing.T) {
	run(t, 1, func(w *mpi.Comm) {
		check(mpi.Send(w, []int{1, 2}, 0, 0))
		data := make([]int, 1)
		_, err := mpi.Recv(w, data, 0, 0)
		expect(t, "true [1]", errors.Is(err, mpi.ErrTruncated), data)
	})
}

func TestCollectivesCombineInRankOrder(t *testing.T) {
	const letters = "abcdefghijklm"
	join := func(a, b string) string { return a + b }
	for size := 1; size <= len(letters); size++ {
		run(t, size, func(w *mpi.Comm) {
			in, out := []string{letters[w.Rank():][:1]}, []string{""}
			check(mpi.Allreduce(w, in, out, join))
			expect(t, letters[:size], out[0])
			for root := range size {
				out[0] = ""
				check(mpi.Reduce(w, in, out, join, root))
				check(mpi.Bcast(w, out, root))
				expect(t, letters[:size], out[0])
			}
		})
	}
}

func TestCollectiveTimes(t *testing.T) {
	run(t, 8, func(w *mpi.Comm) {
		check(mpi.Barrier(w))
		expect(t, "3µs", w.Now())
		data := make([]byte, 100_000)
		check(mpi.Allreduce(w, data, data, mpi.Sum))
		expect(t, "306µs", w.Now())
	})
}

func TestFailuresNameTheRank(t *testing.T) {
	receive := func(w *mpi.Comm) error { _, err := mpi.Recv(w, []int{0}, 0, 3); return err }
	for want, rank2 := range map[string]func(*mpi.Comm) error{
		"rank 2: broken":                        func(*mpi.Comm) error { return errors.New("broken") },
		"rank 2: panic: broken":                 func(*mpi.Comm) error { panic("broken") },
		"rank 2: MPI_Send: destination 4 is":    func(w *mpi.Comm) error { return mpi.Send(w, []int{}, 4, 0) },
		"rank 2: MPI_Send: tag -1 is":           func(w *mpi.Comm) error { return mpi.Send(w, []int{}, 0, -1) },
		"rank 2: MPI_Barrier: mismatched":       mpi.Barrier,
		"rank 2: MPI_Recv, receiving from rank": receive,
		"ranks 0-1,3: MPI_Finalize":             receive,
		"rank 2: receives []int, but rank 2 sent []bool": func(w *mpi.Comm) error {
			check(mpi.Send(w, []bool{true}, 2, 0))
			_, err := mpi.Recv(w, []int{0}, 2, 0)
			return err
		},
	} {
		unwound := false
		err := simulate(4, func(w *mpi.Comm) error {
			if w.Rank() != 2 {
				return nil
			}
			defer func() { unwound = true }()
			return rank2(w)
		})
		if err == nil || !strings.Contains(err.Error(), want) || !unwound {
			t.Errorf("error %v, want %q; deferred call ran: %v", err, want, unwound)
		}
	}
}

func TestManySendersDoNotOvertakeThemselves(t *testing.T) {
	const ranks, each = 12, 20
	run(t, ranks, func(w *mpi.Comm) {
		random := rand.New(rand.NewPCG(1, uint64(w.Rank())))
		if w.Rank() > 0 {
			for n := range each {
				w.Compute(time.Duration(random.IntN(100)) * time.Microsecond)
				check(mpi.Send(w, []int{n}, 0, n%3))
			}
			return
		}
		var next [ranks]int
		for range (ranks - 1) * each {
			from, got := random.IntN(ranks), []int{0}
			if from == 0 || next[from] == each {
				from = mpi.AnySource
			}
			from = must(mpi.Recv(w, got, from, mpi.AnyTag)).Source
			expect(t, fmt.Sprint(next[from]), got[0])
			next[from]++
		}
	})
}
