// Package mpi is a simulated MPI runtime for Go programs. Ranks run in one process, each with a virtual
// clock, and exchange messages over a modelled network. It needs no MPI library and no C compiler.
//
// A program runs the same alone and under collect, which chooses the number of ranks and the network,
// and records every call with its stack.
//
// Messages are slices of any element type. They are copied as by the built-in copy, so whatever their
// elements point to is shared, and adds nothing to their size.
//
// Ranks take turns, and change over only inside the calls of this package. So a rank must not wait for
// another through a channel or a lock, nor make a call while locked to its thread. It may start
// goroutines, but only one of them may be in a call at a time.
//
// As in MPI by default, a mistake in the program ends the job: a bad rank or tag, element types that
// differ between a send and its receive, collectives that differ between ranks, or a deadlock.
package mpi

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/sim"
	"github.com/waitall/waitall/internal/sim/simrecord"
)

// ErrDeadlock is wrapped by the error of a job in which no rank can go on.
var ErrDeadlock = sim.ErrDeadlock

// Main runs body once for each rank, and returns when all have finished. There are 4 ranks unless collect
// says otherwise. If one returns an error or panics, Main prints the cause and exits with status 1.
//
// Between calls, a rank's clock advances by the real time that its code takes.
func Main(body func(world *Comm) error) { exitOn(runAsAsked(false, body)) }

// MainDeclared is like Main, but the only computing that advances a clock is that declared by
// [Comm.Compute]. Every run then has the same times and the same order of events.
func MainDeclared(body func(world *Comm) error) { exitOn(runAsAsked(true, body)) }

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "mpi:", err)
		os.Exit(1)
	}
}

// runAsAsked runs a job with collect's settings, or the defaults.
func runAsAsked(declared bool, body func(*Comm) error) error {
	settings, err := handoff.FromEnvironment()
	if err != nil {
		return err
	}
	config := sim.Config{
		Ranks:      settings.Ranks,
		Network:    sim.Network{Latency: settings.Latency, Bandwidth: settings.Bandwidth},
		Declared:   declared,
		Algorithms: algorithms(settings.Bcast, settings.Allreduce),
	}
	if settings.Experiment == "" {
		return runAndWarn(newJob(config, body))
	}
	recorder, err := simrecord.Start(settings, declared)
	if err != nil {
		fmt.Fprintln(os.Stderr, "waitall: not recording:", err)
		return runAndWarn(newJob(config, body))
	}
	config.Observe, config.Sampling = recorder.Rank, recorder.Sampling(settings)
	failure := runAndWarn(newJob(config, body))
	if err := recorder.Close(failure); err != nil {
		fmt.Fprintln(os.Stderr, "waitall: the recording is incomplete:", err)
	}
	return failure
}

// runAndWarn runs a job, and points out the messages that it left behind, which MPI forbids but libraries pass over.
func runAndWarn(job *sim.Job) error {
	if err := job.Run(); err != nil {
		return err
	}
	if unreceived := job.Unreceived(); unreceived != "" {
		fmt.Fprintln(os.Stderr, "mpi: warning:", unreceived)
	}
	return nil
}

func algorithms(bcast, allreduce string) sim.Algorithms {
	return sim.Algorithms{LinearBcast: bcast == handoff.BcastLinear, RingAllreduce: allreduce == handoff.AllreduceRing}
}

// Config describes a job for [Run]. A zero field means the default.
type Config struct {
	Ranks     int           // default 4
	Latency   time.Duration // of a message; default 1µs
	Bandwidth float64       // of a rank's link, in bytes a second; default 10e9
	Declared  bool          // whether clocks advance as under [MainDeclared]
	Bcast     string        // the algorithm: "binomial", the default, or "linear"
	Allreduce string        // the algorithm: "doubling", the default, or "ring"
}

// Run runs body once for each rank, and returns what ended the job early, if anything. It ignores
// collect and records nothing. It suits tests, which may run several jobs at once.
func Run(config Config, body func(world *Comm) error) error {
	if config.Ranks < 0 || config.Latency < 0 || !(config.Bandwidth >= 0) {
		return fmt.Errorf("ranks, latency and bandwidth must be 0 or more: %+v", config)
	}
	if !slices.Contains([]string{"", handoff.BcastBinomial, handoff.BcastLinear}, config.Bcast) {
		return fmt.Errorf("the broadcast algorithm is binomial or linear, not %q", config.Bcast)
	}
	if !slices.Contains([]string{"", handoff.AllreduceDoubling, handoff.AllreduceRing}, config.Allreduce) {
		return fmt.Errorf("the allreduce algorithm is doubling or ring, not %q", config.Allreduce)
	}
	job := newJob(sim.Config{
		Ranks: cmp.Or(config.Ranks, handoff.DefaultRanks),
		Network: sim.Network{
			Latency:   cmp.Or(config.Latency, handoff.DefaultLatency),
			Bandwidth: cmp.Or(config.Bandwidth, handoff.DefaultBandwidth),
		},
		Declared:   config.Declared,
		Algorithms: algorithms(config.Bcast, config.Allreduce),
	}, body)
	defer job.Release()
	return job.Run()
}

func newJob(config sim.Config, body func(*Comm) error) *sim.Job {
	return sim.NewJob(config, func(world *sim.Comm) error { return body(&Comm{world}) })
}
