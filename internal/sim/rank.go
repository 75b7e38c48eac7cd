package sim

import (
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"time"
)

// Rank is one simulated process.
type Rank struct {
	job      *Job
	id       int
	observer Observer

	clock    time.Duration
	resumed  time.Duration // the real time at which the clock last stood at its value
	linkFree time.Duration // when the rank's link has sent all that it was given
	unsent   int           // sends that will take the link when their receives are posted
	outbox   outbox

	call     Call       // the call that the rank is in; no Function between calls
	awaited  []*Request // what that call is blocked on
	waiter   waiter
	finished bool
	blocking schedule // of its latest blocking collective

	background background
	variables  variables
	sampler    *sampler // nil unless variables are sampled

	yield func(struct{}) bool
	stop  func()
}

// start makes the rank's coroutine and puts it on the agenda.
func (r *Rank) start(world *Comm, body func(*Comm) error) {
	var resume func() (struct{}, bool)
	resume, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		r.yield = yield
		r.run(world, body)
	})
	r.waiter.alarm.ring = func() {
		r.job.running = r
		resume()
	}
	r.outbox.alarm.ring = r.postDue
	r.blocking.waiter.alarm.ring, r.blocking.observe = r.blocking.resume, r.observer.Op
	r.job.agenda.set(&r.waiter.alarm, 0)
}

func (r *Rank) run(world *Comm, body func(*Comm) error) {
	defer func() {
		if cause := recover(); cause != nil {
			if r.job.err == nil {
				r.catchUp()
			}
			r.job.fail(fmt.Errorf("rank %d: panic: %v\n\n%s", r.id, cause, debug.Stack()))
		} else if !r.finished {
			r.job.fail(fmt.Errorf("rank %d: ended by runtime.Goexit", r.id))
		}
	}()
	r.begin(Call{Function: "MPI_Init", Peer: Any, Tag: Any})
	r.leave()
	if err := body(world); err != nil {
		r.stopComputing()
		r.catchUp()
		r.job.fail(fmt.Errorf("rank %d: %w", r.id, err))
		return
	}
	world.finalize()
	r.finished = true
	r.job.finished++
}

// Now returns the rank's virtual time.
func (r *Rank) Now() time.Duration {
	if r.job.config.Declared {
		return r.clock
	}
	return r.clock + time.Since(r.job.epoch) - r.resumed
}

// Compute advances the rank's clock as if it had computed for d.
func (r *Rank) Compute(d time.Duration) {
	r.mustBeRunning("Compute")
	if d < 0 {
		panic(fmt.Sprintf("mpi: Compute given a negative time, %v", d))
	}
	r.stopComputing()
	r.observer.Declare(r.clock, d)
	r.clock += d
	r.startComputing()
}

func (r *Rank) startComputing() {
	r.observer.StartComputing(r.clock)
	if !r.job.config.Declared {
		r.resumed = time.Since(r.job.epoch)
	}
}

func (r *Rank) stopComputing() {
	r.clock = r.Now()
	r.observer.StopComputing()
}

func (r *Rank) mustBeRunning(function string) {
	if r.job.running != r || r.call.Function != "" {
		panic(fmt.Sprintf("mpi: %s for rank %d came from another rank, or during another call", function, r.id))
	}
}

// enter starts an MPI call. The simulator's own work, from here to leave, takes no virtual time.
func (r *Rank) enter(call Call) {
	if r.job.err != nil {
		r.suspend()
	}
	r.mustBeRunning(call.Function)
	r.stopComputing()
	r.begin(call)
}

func (r *Rank) begin(call Call) {
	r.call = call
	r.observer.Enter(call, r.clock)
}

// leave ends an MPI call. It does not return if the job has failed.
func (r *Rank) leave() {
	r.reportBackground()
	if r.sampler != nil {
		r.sampleVariables()
	}
	r.observer.Leave(r.clock)
	r.end()
}

// leaveEmptyHanded ends a poll that found nothing. That takes time, or a polling loop would never end.
func (r *Rank) leaveEmptyHanded() {
	r.clock += PollCost
	r.observer.LeavePoll(r.clock)
	r.end()
}

func (r *Rank) end() {
	r.call.Function = ""
	if r.job.err != nil {
		r.suspend()
	}
	r.startComputing()
}

// reject ends the current call and the job, for a mistake in the program. It does not return.
func (r *Rank) reject(format string, args ...any) {
	r.catchUp()
	r.job.fail(fmt.Errorf("rank %d: %s: %s", r.id, r.call.Function, fmt.Sprintf(format, args...)))
	r.leave()
}

// catchUp lets everything happen that comes before the rank's clock.
func (r *Rank) catchUp() {
	r.flush()
	if r.job.agenda.hasBefore(r.clock) {
		r.job.agenda.set(&r.waiter.alarm, r.clock)
		r.suspend()
	}
}

// suspend returns when the rank's alarm rings.
func (r *Rank) suspend() {
	r.outbox.arm(&r.job.agenda)
	if !r.yield(struct{}{}) {
		runtime.Goexit() // unlike a panic, the program cannot recover from it
	}
}
