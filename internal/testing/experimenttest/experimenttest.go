// Package experimenttest turns a few lines of text into a real, sealed experiment with one log a
// rank. The text is a forgiving form of what Experiment.WriteText prints:
//
//	settings interval=10ms mpi=true inside=false   # the defaults; an inner message sets inside
//	job ranks=4                                    # optional; each job line starts another job
//	comm even members=0,2                          # add remote=1,3 for an intercommunicator
//	clock other ranks=2-3                          # these have a clock of their own; all share one by default
//	neighbours even rank=0 sources=2               # whom a rank receives from in neighbourhood collectives
//	variable queue class=level                     # on every rank; also index, name, description; sets pvars
//	inside view=partial reason=why ranks=0-1       # or whole, or missing; on every rank by default
//
//	0   call  1ms 2ms main>exchange@halo.c:12>MPI_Irecv  post peer=any request=a
//	0   polls 2ms 3ms main>MPI_Test count=50 busy=400us
//	0.2 call  3ms 5ms worker>MPI_Waitall  receive peer=1 tag=7 bytes=8 request=a
//	1   call  1ms 2ms main>+inlined>MPI_Send  send peer=0 tag=7 bytes=8
//	2   call  1ms 4ms main>MPI_Bcast  collective comm=even pattern=root-to-all root=0 bytes=8
//	2   sample 5ms main>libm.so!exp cpu=10ms
//	2   unrecorded 6ms 6ms  send peer=3
//	3   unfinished 7ms main>MPI_Recv peer=2 tag=1
//
// An event starts with its rank, or rank.thread; threads count from 1. Times are Go durations,
// or seconds, and never go back within a thread's calls or its samples. With no job line, the
// size is one more than the highest rank named. A process ends in order, at its last event,
// unless it has an unfinished call.
//
// A stack runs from the root, with frames written [+][object!]function[@file:line]. A plus marks
// an inlined function, "-" is the empty stack, and a name may be a quoted Go string, as in
// "<Truncated-stack>". A call's last frame is its MPI function; so is a sample's, if it starts
// with MPI_.
//
// The operations, any number to a call, and their keys:
//
//	send, receive              comm peer tag bytes request
//	post, match, failed        comm peer tag request
//	probe                      comm peer tag
//	done, cancelled, freed     request
//	buffered, ready            request
//	partitioned                request count
//	skipped-sends              comm peer tag count; likewise skipped-receives and skipped-collectives
//	collective                 comm pattern root bytes request
//	inner-send, inner-receive  comm peer bytes at request
//	reading                    comm variable value
//	inactive                   variable
//
// A sample may have these. With one of the first two its job is watched, and with one of the others it uses OpenMP:
//
//	sleep                      time awaited
//	waitcpu                    time
//	ompwork                    leader idlers
//	ompwait                    leader locked
//
// Other keys than variable and value are optional:
// comm=world, peer=any, tag=0, bytes=0, pattern=all-to-all, count=1, busy
// the whole run, cpu the interval, at the call's start. Peers and roots are world ranks. A request
// is any name, private to its rank and free for reuse once ended. Without one, a send, receive or
// collective is blocking. The patterns are all-to-all, root-to-all, all-to-root, prefix,
// neighbours and bystander.
package experimenttest

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
)

// Build writes the experiment that text describes in a temporary folder, and returns its path.
func Build(t testing.TB, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "test.er")
	if err := Write(path, text); err != nil {
		t.Fatal(err)
	}
	return path
}

// Open builds the experiment that text describes, and opens it.
func Open(t testing.TB, text string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Open(Build(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// Write creates at path the experiment that text describes.
func Write(path, text string) error {
	if err := WriteUnsealed(path, text); err != nil {
		return err
	}
	_, err := experiment.Seal(path)
	return err
}

// WriteUnsealed is Write, but leaves the logs as recorded.
func WriteUnsealed(path, text string) error {
	script, err := parse(text)
	if err != nil {
		return err
	}
	started := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)
	err = experiment.Create(path, experiment.Manifest{
		Version: "test", Command: []string{"./app"}, Directory: "/test", Host: "test", Started: started,
		Settings: script.settings,
	})
	if err != nil {
		return err
	}
	var end time.Duration
	for index, job := range script.jobs {
		for rank := range job.size {
			name := filepath.Join(path, "logs", fmt.Sprintf("job%03d-rank%d.log", index, rank))
			w, err := newRankWriter(name, job, index, rank, started)
			if err != nil {
				return err
			}
			if err := errors.Join(w.write(script.settings.Interval), w.log.Close()); err != nil {
				return err
			}
			end = max(end, time.Duration(w.end))
		}
	}
	return experiment.Finish(path, experiment.End{Time: started.Add(end)})
}
