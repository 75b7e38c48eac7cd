// Command simulated has one fault, which its argument names, and declares its computing.
// With -fixed it makes the change that the diagnosis advises.
package main

import (
	"errors"
	"flag"
	"time"

	"github.com/waitall/waitall/mpi"
)

var fixed = flag.Bool("fixed", false, "removes the fault")

const (
	steps = 8
	ms    = time.Millisecond
	parts = 500 // of a step's data, where the fault is to handle them one by one
)

var faults = map[string]func(world *mpi.Comm, step int){
	"delay": assemble, "moving": refine, "serial": solve, "chain": sweep, "late_receiver": handOver,
	"tiny_messages": exchange, "small_collectives": project, "bandwidth": shift, "polling": search,
	"deadlock": swap, "death": verify, "sound": integrate,
}

func main() {
	flag.Parse()
	mpi.MainDeclared(func(world *mpi.Comm) (err error) {
		defer func() {
			if failed, is := recover().(error); is {
				err = failed
			}
		}()
		for step := range steps {
			smooth(world)
			faults[flag.Arg(0)](world, step)
			converge(world)
		}
		return nil
	})
}

// smooth is sound work, which must never be blamed.
//
//go:noinline
func smooth(world *mpi.Comm) { world.Compute(10 * ms) }

//go:noinline
func converge(world *mpi.Comm) { check(mpi.Allreduce(world, []int{1}, []int{0}, mpi.Sum)) }

// share is a rank's part of some work, of which one rank has extra until that is fixed.
func share(world *mpi.Comm, base, extra time.Duration, loaded int) time.Duration {
	switch {
	case *fixed:
		return base + extra/time.Duration(world.Size())
	case world.Rank() == loaded:
		return base + extra
	}
	return base
}

//go:noinline
func assemble(world *mpi.Comm, _ int) { world.Compute(share(world, 5*ms, 12*ms, 2)) }

//go:noinline
func refine(world *mpi.Comm, step int) { world.Compute(share(world, 5*ms, 12*ms, step%world.Size())) }

//go:noinline
func solve(world *mpi.Comm, _ int) {
	if *fixed || world.Rank() == 0 {
		factorise(world)
	}
	check(mpi.Bcast(world, make([]float64, 100), 0))
}

//go:noinline
func factorise(world *mpi.Comm) { world.Compute(share(world, 0, 12*ms, 0)) }

func neighbours(world *mpi.Comm) (left, right int) {
	return (world.Rank() + world.Size() - 1) % world.Size(), (world.Rank() + 1) % world.Size()
}

// sweep needs the result of the rank before. The fix passes it on in blocks.
//
//go:noinline
func sweep(world *mpi.Comm, _ int) {
	left, right := neighbours(world)
	blocks := choose(1, 100)
	for range blocks {
		edge := make([]float64, 4000/blocks)
		if world.Rank() > 0 {
			must(mpi.Recv(world, edge, left, 0))
		}
		world.Compute(5 * ms / time.Duration(blocks))
		if right > 0 {
			check(mpi.Send(world, edge, right, 0))
		}
	}
}

// handOver has even ranks send before they compute, and odd ones receive after. The fix posts the receive first.
//
//go:noinline
func handOver(world *mpi.Comm, _ int) {
	data, other := make([]byte, 100_000), world.Rank()^1
	switch {
	case world.Rank()%2 == 0:
		check(mpi.Send(world, data, other, 0))
		update(world)
	case *fixed:
		request := mpi.Irecv(world, data, other, 0)
		update(world)
		must(mpi.Waitall(request))
	default:
		update(world)
		must(mpi.Recv(world, data, other, 0))
	}
}

//go:noinline
func update(world *mpi.Comm) { world.Compute(8 * ms) }

//go:noinline
func exchange(world *mpi.Comm, _ int) {
	left, right := neighbours(world)
	data := make([]float64, choose(1, parts))
	for range parts / len(data) {
		must(mpi.SendrecvReplace(world, data, right, 0, left, 0))
	}
}

//go:noinline
func project(world *mpi.Comm, _ int) {
	in, out := make([]float64, choose(1, parts)), make([]float64, choose(1, parts))
	for range parts / len(in) {
		check(mpi.Allreduce(world, in, out, mpi.Sum))
	}
}

// shift moves a large array. The fix computes meanwhile.
//
//go:noinline
func shift(world *mpi.Comm, _ int) {
	left, right := neighbours(world)
	receive, send := mpi.Irecv(world, make([]byte, 700_000), left, 0), mpi.Isend(world, make([]byte, 700_000), right, 0)
	if *fixed {
		update(world)
	}
	must(mpi.Waitall(receive, send))
	if !*fixed {
		update(world)
	}
}

// search looks for a request to stop after each small piece of work. The fix looks seldom.
//
//go:noinline
func search(world *mpi.Comm, _ int) {
	pieces := choose(20_000, 20)
	for range pieces {
		world.Compute(ms / time.Duration(pieces))
		_, _, err := mpi.Iprobe(world, mpi.AnySource, 9)
		check(err)
	}
}

// swap comes to a step in which every rank receives before it sends.
//
//go:noinline
func swap(world *mpi.Comm, step int) {
	data, other := make([]byte, 8), world.Rank()^1
	if *fixed || step < steps/2 {
		must(mpi.SendrecvReplace(world, data, other, 0, other, 0))
		return
	}
	must(mpi.Recv(world, data, other, 0))
	check(mpi.Send(world, data, other, 0))
}

//go:noinline
func verify(world *mpi.Comm, step int) {
	if !*fixed && step == steps/2 && world.Rank() == 1 {
		world.Compute(ms)
		check(errors.New("the solution diverges"))
	}
}

// integrate has no fault. Its fix makes it twice as fast.
//
//go:noinline
func integrate(world *mpi.Comm, _ int) { world.Compute(choose(30*ms, 15*ms)) }

func choose[T any](slow, whenFixed T) T {
	if *fixed {
		return whenFixed
	}
	return slow
}

func must[T any](_ T, err error) { check(err) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}
