// Command changes runs a random program of declared computing, with or without a change to its code.
package main

import (
	"flag"
	"math/rand/v2"
	"time"

	"github.com/waitall/waitall/mpi"
)

var (
	seed     = flag.Uint64("seed", 1, "chooses the program")
	faster   = flag.Float64("faster", 1, "divides the time of hot")
	balanced = flag.Bool("balanced", false, "shares the time of uneven")
)

//go:noinline
func hot(world *mpi.Comm, d time.Duration) { world.Compute(time.Duration(float64(d) / *faster)) }

//go:noinline
func uneven(world *mpi.Comm, d time.Duration) { world.Compute(d) }

//go:noinline
func other(world *mpi.Comm, d time.Duration) { world.Compute(d) }

// A program draws the same numbers on every rank.
type program struct {
	*rand.Rand
	world *mpi.Comm
}

// draw returns the rank's own of a time for each, and their mean.
func (p program) draw() (own, mean time.Duration) {
	for rank := range p.world.Size() {
		d := time.Duration(p.IntN(2)*p.IntN(300)) * time.Microsecond
		if mean += d / time.Duration(p.world.Size()); rank == p.world.Rank() {
			own = d
		}
	}
	return own, mean
}

func (p program) compute() {
	own, _ := p.draw()
	hot(p.world, own)
	own, mean := p.draw()
	if *balanced {
		own = mean
	}
	uneven(p.world, own)
	own, _ = p.draw()
	other(p.world, own/2)
}

func (p program) data() []byte {
	return make([]byte, []int{0, 8, 1000, 60_000, 70_000, 300_000}[p.IntN(6)])
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (p program) exchange() {
	w, size := p.world, p.world.Size()
	var requests []*mpi.Request
	for tag := range 1 + p.IntN(3) {
		shift, data := 1+p.IntN(size-1), p.data()
		send := []func(*mpi.Comm, []byte, int, int) *mpi.Request{mpi.Isend[byte], mpi.Isend[byte], mpi.Issend[byte], mpi.Ibsend[byte]}[p.IntN(4)]
		requests = append(requests, mpi.Irecv(w, make([]byte, len(data)), (w.Rank()+size-shift)%size, tag), send(w, data, (w.Rank()+shift)%size, tag))
	}
	p.compute()
	if p.IntN(4) > 0 {
		must(mpi.Waitall(requests...))
		return
	}
	for done := false; !done; {
		var err error
		done, _, err = mpi.Testall(requests...)
		check(err)
	}
}

func (p program) pipeline() {
	w, data, probes := p.world, p.data(), p.IntN(2) == 0
	if w.Rank() > 0 {
		if probes {
			must(mpi.Probe(w, w.Rank()-1, 9))
		}
		must(mpi.Recv(w, data, w.Rank()-1, 9))
	}
	if w.Rank()+1 < w.Size() {
		check(mpi.Send(w, data, w.Rank()+1, 9))
	}
}

func (p program) collective(comm *mpi.Comm) {
	data, root := p.data(), p.IntN(2)%comm.Size()
	all, out := make([]byte, len(data)*comm.Size()), make([]byte, len(data))
	switch p.IntN(10) {
	case 0:
		check(mpi.Barrier(comm))
	case 1:
		check(mpi.Bcast(comm, data, root))
	case 2:
		check(mpi.Reduce(comm, data, out, mpi.Sum, root))
	case 3:
		check(mpi.Allreduce(comm, data, out, mpi.Sum))
	case 4:
		check(mpi.Gather(comm, data, all, root))
	case 5:
		check(mpi.Scatter(comm, all, out, root))
	case 6:
		check(mpi.Alltoall(comm, all, make([]byte, len(all))))
	case 7:
		check(mpi.Scan(comm, data, out, mpi.Sum))
	case 8:
		check(mpi.Allgather(comm, data, all))
	default:
		request := mpi.Iallreduce(comm, data, out, mpi.Sum)
		p.compute()
		must(mpi.Wait(request))
	}
}

func main() {
	flag.Parse()
	mpi.MainDeclared(func(world *mpi.Comm) error {
		p := program{rand.New(rand.NewPCG(*seed, 0)), world}
		half := must(world.Split(world.Rank()%2, 0))
		for range 30 {
			p.compute()
			check(mpi.Send(world, []byte{}, mpi.ProcNull, 0)) // so that every rank's computing ends at the same call
			switch p.IntN(5) {
			case 0, 1:
				p.exchange()
			case 2:
				p.pipeline()
			case 3:
				p.collective(world)
			default:
				p.collective(half)
			}
		}
		return nil
	})
}
