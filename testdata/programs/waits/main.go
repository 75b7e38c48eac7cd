// Waits runs the case that its argument names. All computing is declared, so each wait is known.
// In every case the ranks end together, but for the latency, so MPI_Finalize adds no wait of note.
package main

import (
	"os"
	"time"

	"github.com/waitall/waitall/mpi"
)

const ms = time.Millisecond

func main() {
	cases := map[string]func(*mpi.Comm) error{
		"chain": chain, "broadcast": broadcast, "reduce": reduce,
		"waitall": waitall, "polling": polling, "receiver": receiver,
	}
	mpi.MainDeclared(cases[os.Args[1]])
}

func slow(world *mpi.Comm, d time.Duration)      { world.Compute(d) }
func bystander(world *mpi.Comm, d time.Duration) { world.Compute(d) }
func common(world *mpi.Comm, d time.Duration)    { world.Compute(d) }
func finish(world *mpi.Comm, d time.Duration)    { world.Compute(d) }

// chain hands a message from rank to rank, and only the first is late.
func chain(world *mpi.Comm) error {
	rank, token := world.Rank(), []byte{0}
	common(world, 10*ms)
	if rank == 0 {
		slow(world, 30*ms)
	} else if _, err := mpi.Recv(world, token, rank-1, 0); err != nil {
		return err
	}
	if rank < world.Size()-1 {
		if err := mpi.Send(world, token, rank+1, 0); err != nil {
			return err
		}
	}
	finish(world, 5*ms)
	return nil
}

// broadcast has a late root, and a later rank 2 that nobody needs.
func broadcast(world *mpi.Comm) error {
	rest := 35 * ms
	switch world.Rank() {
	case 0:
		slow(world, 20*ms)
	case 2:
		bystander(world, 50*ms)
		rest = 5 * ms
	}
	err := mpi.Bcast(world, []byte{0}, 0)
	finish(world, rest)
	return err
}

// reduce has a root that needs both other ranks, which do not need each other.
func reduce(world *mpi.Comm) error {
	rest := 5 * ms
	switch world.Rank() {
	case 1:
		bystander(world, 20*ms)
		rest = 35 * ms
	case 2:
		slow(world, 50*ms)
	}
	err := mpi.Reduce(world, []int{1}, []int{0}, mpi.Sum, 0)
	finish(world, rest)
	return err
}

// waitall has rank 0 await a message from each other rank r, which sends after 10r ms.
func waitall(world *mpi.Comm) error {
	rank, last := world.Rank(), world.Size()-1
	if rank == 0 {
		var requests []*mpi.Request
		for from := last; from > 0; from-- {
			requests = append(requests, mpi.Irecv(world, []byte{0}, from, 0))
		}
		_, err := mpi.Waitall(requests...)
		finish(world, 5*ms)
		return err
	}
	if rank == last {
		slow(world, time.Duration(rank)*10*ms)
	} else {
		bystander(world, time.Duration(rank)*10*ms)
	}
	err := mpi.Send(world, []byte{0}, 0, 0)
	finish(world, time.Duration(last-rank)*10*ms+5*ms)
	return err
}

// polling has rank 0 test for a late message until it comes.
func polling(world *mpi.Comm) (err error) {
	if world.Rank() == 0 {
		request := mpi.Irecv(world, []byte{0}, 1, 0)
		for done := false; !done && err == nil; {
			done, _, err = mpi.Test(request)
		}
	} else {
		slow(world, 3*ms)
		err = mpi.Send(world, []byte{0}, 0, 0)
	}
	finish(world, 5*ms)
	return err
}

// receiver holds a synchronous send until rank 1 is ready for it.
func receiver(world *mpi.Comm) (err error) {
	if world.Rank() == 0 {
		err = mpi.Ssend(world, []byte{0}, 1, 0)
	} else {
		slow(world, 30*ms)
		_, err = mpi.Recv(world, []byte{0}, 0, 0)
	}
	finish(world, 5*ms)
	return err
}
