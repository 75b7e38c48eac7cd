// Workers counts primes, with a master that hands ranges of numbers to the other ranks.
//
// The master collects results in rank order, so workers with quick ranges idle behind one with a slow
// range. With -any it serves whichever worker is done first. Computing is declared, at a cost for each
// division, so runs repeat exactly.
//
//	collect -np 8 -- workers
//	collect -np 8 -- workers -any
//	erprint diff test.1.er test.2.er
package main

import (
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/waitall/waitall/mpi"
)

const (
	master       = 0
	tasks        = 200
	divisionCost = 10 * time.Nanosecond
)

// The tags of messages.
const (
	taskTag = iota
	resultTag
	stopTag
)

func main() {
	anyOrder := flag.Bool("any", false, "take results from whichever worker is done first")
	flag.Parse()
	mpi.MainDeclared(func(world *mpi.Comm) error {
		switch {
		case world.Size() < 2:
			return errors.New("a master needs a worker: use 2 ranks or more")
		case world.Rank() == master:
			return direct(world, *anyOrder)
		}
		return work(world)
	})
}

// taskStart is where a task's range begins. Ranges are uneven: one in eleven is 20 times the others.
func taskStart(task int) int { return 5000 * (task + 19*(task/11)) }

func direct(world *mpi.Comm, anyOrder bool) error {
	workers, next := world.Size()-1, 0
	assign := func(worker int) error {
		if next == tasks {
			return mpi.Send(world, []int{}, worker, stopTag)
		}
		next++
		return mpi.Send(world, []int{taskStart(next - 1), taskStart(next)}, worker, taskTag)
	}
	for worker := 1; worker <= workers; worker++ {
		if err := assign(worker); err != nil {
			return err
		}
	}
	primes, result := 0, []int{0}
	for task := range tasks {
		from := 1 + task%workers
		if anyOrder {
			from = mpi.AnySource
		}
		status, err := mpi.Recv(world, result, from, resultTag)
		if err != nil {
			return err
		}
		primes += result[0]
		if err := assign(status.Source); err != nil {
			return err
		}
	}
	fmt.Printf("%d primes below %d in %v\n", primes, taskStart(tasks), world.Now().Round(time.Millisecond))
	return nil
}

func work(world *mpi.Comm) error {
	bounds := make([]int, 2)
	for {
		status, err := mpi.Recv(world, bounds, master, mpi.AnyTag)
		if err != nil || status.Tag == stopTag {
			return err
		}
		if err := mpi.Send(world, []int{countPrimes(world, bounds[0], bounds[1])}, master, resultTag); err != nil {
			return err
		}
	}
}

func countPrimes(world *mpi.Comm, from, to int) (primes int) {
	divisions := 0
	for n := max(from, 2); n < to; n++ {
		divisor := 2
		for divisor*divisor <= n && uint32(n)%uint32(divisor) != 0 {
			divisor++
		}
		if divisor*divisor > n {
			primes++
		}
		divisions += divisor - 1
	}
	world.Compute(time.Duration(divisions) * divisionCost)
	return primes
}
