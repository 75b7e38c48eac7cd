// Package sim is the engine of the simulated MPI runtime: a discrete-event simulation whose ranks
// are coroutines, each with a virtual clock.
//
// One rank runs at a time, so nothing here takes a lock. A rank may compute ahead of the others, but
// before it acts on shared state it lets everything earlier happen (catchUp). Sends and receives
// thus reach a mailbox in the order of virtual time, which makes wildcards causal, and an empty
// agenda with ranks unfinished is exactly a deadlock. Three shortcuts save cache misses, and change no
// time: the outbox, lockstep, and waking early from a wait.
//
// A request learns its completion time when it is matched, and that time may lie ahead. Waiting moves
// the clock there. A collective is a schedule of steps that the agenda drives, not its rank.
//
// Every MPI call is a method of Rank or Comm that brackets its work with enter and leave.
package sim

import (
	"sync/atomic"
	"time"
)

// Config describes a simulated job.
type Config struct {
	Ranks   int
	Network Network
	// Algorithms are those of the collectives.
	Algorithms Algorithms
	// Declared makes clocks ignore real time, and advance by Rank.Compute and communication alone.
	Declared bool
	// Observe, if set, gives the observer of each rank.
	Observe func(rank int) Observer
	// Sampling, if set, has the observers told of performance variables.
	Sampling *Sampling

	inTimeOrder bool // no shortcuts, so that tests can compare
}

// Job is one run of a program.
type Job struct {
	config    Config
	ranks     []Rank
	agenda    agenda
	epoch     time.Time
	running   *Rank
	finished  int
	mailboxes []*mailbox // those in which a message of the program has ever waited
	inner     requestPool
	err       error
}

// observed is the job being recorded; a process has at most one.
var observed atomic.Pointer[Job]

// NewJob returns a job that will run body once for each rank.
func NewJob(config Config, body func(world *Comm) error) *Job {
	j := &Job{config: config, ranks: make([]Rank, config.Ranks), epoch: time.Now()}
	world := newGroup(WorldID, config.Ranks)
	for id := range j.ranks {
		r := &j.ranks[id]
		*r = Rank{job: j, id: id, observer: unobserved{}}
		if config.Observe != nil {
			r.observer = config.Observe(id)
		}
		if config.Sampling != nil {
			r.sampler = &sampler{}
		}
		r.start(world.join(id, r), body)
	}
	return j
}

// Run runs the job until every rank has finished, one has failed, or none can go on.
func (j *Job) Run() error {
	if j.config.Observe != nil {
		observed.Store(j)
		defer observed.Store(nil)
	}
	isolate(func() {
		for j.err == nil && len(j.agenda.pending) > 0 {
			j.agenda.runNext()
		}
	})
	if j.err == nil && j.finished < len(j.ranks) {
		j.err = j.deadlock()
	}
	return j.err
}

// Release ends the ranks that a failed Run left suspended, running their deferred calls.
func (j *Job) Release() {
	for id := range j.ranks {
		if r := &j.ranks[id]; !r.finished {
			j.running = r
			isolate(r.stop)
		}
	}
}

// fail ends the job with its first error, once the running rank leaves its call.
func (j *Job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// isolate runs f on a goroutine of its own, since a coroutine's runtime.Goexit ends its resumer too.
func isolate(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}
