package mpi_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/waitall/waitall/mpi"
)

// onRoundNetwork runs a job with a latency of 1µs, on links that take 1ns a byte.
func onRoundNetwork(t *testing.T, ranks int, body func(*mpi.Comm)) {
	t.Helper()
	config := mpi.Config{Ranks: ranks, Latency: time.Microsecond, Bandwidth: 1e9, Declared: true}
	if err := mpi.Run(config, func(c *mpi.Comm) error { body(c); return nil }); err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

type sender func(*mpi.Comm, []byte, int, int) error

func TestPingPongMatchesTheClosedForm(t *testing.T) {
	const rounds = 5
	for name, send := range map[string]sender{"Send": mpi.Send[byte], "Ssend": mpi.Ssend[byte], "Bsend": mpi.Bsend[byte]} {
		for _, size := range []int{0, 8, 64 << 10, 64<<10 + 1, 1 << 20} {
			onRoundNetwork(t, 2, func(c *mpi.Comm) {
				data := make([]byte, size)
				for i := range 2 * rounds {
					if i%2 == c.Rank() {
						check(send(c, data, 1-c.Rank(), 0))
					} else {
						must(mpi.Recv(c, data, 1-c.Rank(), 0))
					}
				}
				if c.Rank() == 0 {
					equal(t, fmt.Sprint(name, size), c.Now(), 2*rounds*(time.Microsecond+time.Duration(size)))
				}
			})
		}
	}
}

func TestModesAgainstALateReceiver(t *testing.T) {
	const late = time.Millisecond + time.Microsecond
	for i, test := range []struct {
		send sender
		size int
		want time.Duration
	}{{mpi.Send[byte], 8, 0}, {mpi.Ssend[byte], 8, late + 8}, {mpi.Send[byte], 1e5, late + 1e5}, {mpi.Bsend[byte], 1e5, 0}} {
		onRoundNetwork(t, 2, func(c *mpi.Comm) {
			data := make([]byte, test.size)
			if c.Rank() == 0 {
				data[0] = 7
				check(test.send(c, data, 1, 0))
				data[0] = 8
				equal(t, fmt.Sprint("end of send ", i), c.Now(), test.want)
				return
			}
			c.Compute(time.Millisecond)
			must(mpi.Recv(c, data, 0, 0))
			equal(t, "data", data[0], 7)
		})
	}
}

func TestSendrecvShiftsLargeMessagesRoundARing(t *testing.T) {
	onRoundNetwork(t, 3, func(c *mpi.Comm) {
		next, previous := (c.Rank()+1)%3, (c.Rank()+2)%3
		out, in := make([]int, 1e5), make([]int, 1e5)
		out[0] = c.Rank()
		equal(t, "status", must(mpi.Sendrecv(c, out, next, 4, in, mpi.AnySource, 4)), mpi.Status{Source: previous, Tag: 4, Count: 1e5})
		must(mpi.SendrecvReplace(c, in, next, 5, previous, 5))
		equal(t, "after two shifts", in[0], next)
	})
}

func TestPersistentRequestsRestartBeforeTheirMessageIsReceived(t *testing.T) {
	onRoundNetwork(t, 1, func(c *mpi.Comm) {
		out, in := []int{0}, []int{0}
		send, receive := mpi.SendInit(c, out, 0, 1), mpi.RecvInit(c, in, mpi.AnySource, mpi.AnyTag)
		equal(t, "inactive", must(mpi.Wait(receive)).Source, mpi.AnySource)
		for out[0] = range 3 {
			check(mpi.Start(send))
			must(mpi.Wait(send))
		}
		for want := range 3 {
			check(mpi.Startall(receive))
			must(mpi.Wait(receive))
			equal(t, "received", in[0], want)
		}
	})
}

func TestCancelAndFree(t *testing.T) {
	onRoundNetwork(t, 1, func(c *mpi.Comm) {
		in := []int{0}
		cancelled := func(request *mpi.Request) bool {
			check(mpi.Cancel(request))
			return must(mpi.Wait(request)).Cancelled
		}
		equal(t, "unmatched receive", cancelled(mpi.Irecv(c, in, 0, 0)), true)
		equal(t, "unmatched send", cancelled(mpi.Issend(c, []int{1}, 0, 0)), true)
		check(mpi.Free(mpi.Ibsend(c, []int{2}, 0, 0)))
		equal(t, "matched receive", cancelled(mpi.Irecv(c, in, 0, 0)), false)
		equal(t, "received", in[0], 2)
	})
}

func TestProbes(t *testing.T) {
	onRoundNetwork(t, 2, func(c *mpi.Comm) {
		if c.Rank() == 1 {
			c.Compute(time.Millisecond)
			check(mpi.Send(c, []byte{1, 1}, 0, 3))
			check(mpi.Ssend(c, []byte{2}, 0, 3))
			return
		}
		found, _, _ := mpi.Iprobe(c, 1, 3)
		equal(t, "found early", found, false)
		equal(t, "probed", must(mpi.Probe(c, mpi.AnySource, mpi.AnyTag)), mpi.Status{Source: 1, Tag: 3, Count: 2})
		equal(t, "arrival", c.Now(), time.Millisecond+time.Microsecond+2)
		first, _, _ := mpi.Mprobe(c, 1, 3)
		_, second, status, _ := mpi.Improbe(c, 1, 3)
		equal(t, "second count", status.Count, 1)
		in := []byte{0}
		must(mpi.Wait(mpi.Imrecv(second, in)))
		equal(t, "second", in[0], 2)
		_, err := mpi.Mrecv(first, in)
		equal(t, "truncated", errors.Is(err, mpi.ErrTruncated), true)
		null, _, _ := mpi.Mprobe(c, mpi.ProcNull, 0)
		equal(t, "null source", must(mpi.Mrecv(null, in)).Source, mpi.ProcNull)
	})
}

func TestTestsomeTellsPendingFromInactive(t *testing.T) {
	err := mpi.Run(mpi.Config{Ranks: 1}, func(c *mpi.Comm) error {
		receive := mpi.Irecv(c, make([]int, 1), 0, 0)
		pending, _, _, _ := mpi.Testsome(receive)
		_, err := mpi.Waitall(receive, mpi.Isend(c, []int{1}, 0, 0))
		inactive, indices, _, _ := mpi.Testsome(receive)
		if pending || !inactive || len(indices) != 0 {
			t.Errorf("got %v while pending, then %v with %v", pending, inactive, indices)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTestCompletesOnlyAMessageThatHasArrived(t *testing.T) {
	run(t, 2, func(w *mpi.Comm) {
		if w.Rank() == 0 {
			check(mpi.Send(w, []byte{7}, 1, 3))
			return
		}
		data := make([]byte, 1)
		receive := mpi.Irecv(w, data, 0, mpi.AnyTag)
		done, _, err := mpi.Test(receive)
		expect(t, "false <nil>", done, err)
		w.Compute(2 * latency)
		done, status, err := mpi.Test(receive)
		expect(t, "true {0 3 1 false} <nil> [7]", done, status, err, data)
	})
}
