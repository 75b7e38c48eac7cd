// Calls writes the experiment of a long job without running it, since 64 real ranks need 64 cores.
// At each step a ring of ranks computes for uneven times, swaps edges with both neighbours, and sums a number.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

const (
	ranks, callsPerStep, edgeBytes = 64, 6, 128

	// Times are in nanoseconds.
	callTime, latency, leastWork, interval = 300, 2_000, 50_000, 10_000_000
)

func main() {
	calls := flag.Int("calls", 1_000_000, "MPI calls of all ranks together")
	path := flag.String("o", "calls.er", "the experiment to make")
	flag.Parse()
	if err := write(*path, (*calls+ranks*callsPerStep-1)/(ranks*callsPerStep)); err != nil {
		log.Fatal(err)
	}
}

func write(path string, steps int) error {
	started := time.Now()
	err := experiment.Create(path, experiment.Manifest{
		Command: []string{"./ring"}, Host: "model", Started: started, Settings: experiment.Settings{Interval: interval, MPI: true},
	})
	ring := make([]*rank, ranks)
	for i := 0; i < ranks && err == nil; i++ {
		ring[i], err = newRank(path, i, started)
	}
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range steps {
		step(ring, random)
	}
	for _, r := range ring {
		r.call(r.finalize, 0)
		r.log.Exit(r.now)
		err = errors.Join(err, r.log.Close())
	}
	if err = errors.Join(err, experiment.Finish(path, experiment.End{Time: time.Now()})); err == nil {
		_, err = experiment.Seal(path)
	}
	return err
}

func step(ring []*rank, random *rand.Rand) {
	var sent, arrived [ranks]uint64
	var requests [ranks][4]wire.Request
	for i, r := range ring {
		r.work(r.solve, leastWork+random.Uint64N(leastWork))
		for tag := range int32(2) {
			requests[i][tag] = r.calls.Post(r.world, r.neighbours[tag], tag)
			r.call(r.irecv, 0)
		}
		for tag := range int32(2) {
			requests[i][2+tag] = r.calls.StartSend(r.world, r.neighbours[1-tag], tag, edgeBytes)
			r.call(r.isend, 0)
		}
		sent[i] = r.now
	}
	for i, r := range ring {
		for tag := range int32(2) {
			r.calls.Received(requests[i][tag], r.world, r.neighbours[tag], tag, edgeBytes)
			r.calls.Done(requests[i][2+tag])
		}
		r.call(r.waitall, max(sent[r.neighbours[0]], sent[r.neighbours[1]])+latency)
		r.work(r.residual, random.Uint64N(leastWork))
		arrived[i] = r.now
	}
	last := slices.Max(arrived[:])
	for _, r := range ring {
		r.calls.Collective(r.world, wire.PatternAllToAll, wire.None, 8)
		r.call(r.allreduce, last+latency+random.Uint64N(latency))
	}
}

type rank struct {
	log            *wire.Log
	calls, samples *wire.Stream
	neighbours     [2]int32
	now, sampled   uint64

	world                                      uint32
	solve, residual                            uint32 // frames
	irecv, isend, waitall, allreduce, finalize uint32 // sites
}

func newRank(path string, number int, started time.Time) (*rank, error) {
	l, err := wire.Create(filepath.Join(path, "logs", fmt.Sprintf("rank%02d.log", number)), wire.Options{Unmapped: true})
	if err != nil {
		return nil, err
	}
	l.Process(1000+number, 1, "model", "model", "ring")
	l.Clock(0, 0, uint64(started.UnixNano()))
	l.Rank(number, ranks, "ring", "model")
	members := make([]int32, ranks)
	for i := range members {
		members[i] = int32(i)
	}
	object, line := l.Object(0, 0, "ring", nil), 0
	frame := func(parent uint32, function string) uint32 {
		line++
		address := uint64(line) << 8
		l.Symbol(object, address, address, 1<<8, []wire.Level{{Function: function, File: "ring.c", Line: line}})
		return l.Frame(parent, object, address)
	}
	root := frame(0, "main")
	exchange, residual := frame(root, "exchange"), frame(root, "residual")
	r := &rank{
		log: l, calls: l.Stream(wire.LaneCalls, wire.OwnRank, 1), samples: l.Stream(wire.LaneSamples, wire.OwnRank, 1),
		neighbours: [2]int32{members[(number+ranks-1)%ranks], members[(number+1)%ranks]},
		world:      l.Comm(wire.WorldKey, members, nil), solve: frame(root, "solve"), residual: residual,
		irecv: l.Site(exchange, "MPI_Irecv"), isend: l.Site(exchange, "MPI_Isend"), waitall: l.Site(exchange, "MPI_Waitall"),
		allreduce: l.Site(residual, "MPI_Allreduce"), finalize: l.Site(root, "MPI_Finalize"),
	}
	r.call(l.Site(root, "MPI_Init"), interval)
	return r, nil
}

// call makes a call that returns no sooner than until.
func (r *rank) call(site uint32, until uint64) {
	end := max(r.now+callTime, until)
	r.calls.Call(site, r.now, end)
	r.advance(end, site, 0)
}

func (r *rank) work(frame uint32, length uint64) { r.advance(r.now+length, 0, frame) }

func (r *rank) advance(to uint64, site, frame uint32) {
	for r.now = to; r.sampled+interval <= to; {
		r.sampled += interval
		r.samples.Sample(r.sampled, interval, site, frame)
	}
}
