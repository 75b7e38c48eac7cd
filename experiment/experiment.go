// Package experiment creates, seals and reads experiments, whose format docs/internals/format.md describes.
//
// Open reads what the events refer to: processes, stacks and communicators. The events stay on
// disk until a Cursor streams them. Damage does not stop either: what is lost is skipped, the
// rest is delivered, and Experiment.Damage says what is missing.
package experiment

import (
	"sync"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// Experiment is an open experiment. It holds no file open and is safe for concurrent use.
type Experiment struct {
	Path     string
	Manifest Manifest
	// Jobs are in the order in which they started.
	Jobs []Job
	// Processes hold the data, in order of job and rank.
	Processes []*Process
	// Others are processes that belong to no rank while some do, such as the serial steps of a
	// job script. Their streams are samples, of NoRank and under OutsideFunction.
	Others []*Process
	// UsedMPI is false when no process initialised MPI. Each is then rank 0 of its own job.
	UsedMPI bool
	// Sealed is set when no log is still in the form in which it was recorded.
	Sealed bool
	// MachineView is set if the stacks are the native ones; see WithMachineView.
	MachineView bool
	// Warnings are for the reader of reports: the recorders' notes, recording that stopped
	// early, symbols that could not be read, logs without checksums, and the damage that Open found.
	Warnings []string

	// notes holds the Warnings that have a kind.
	notes  map[wire.NoteKind][]string
	stacks stackTree
	// search is where names were sought beyond those stored, or nil.
	search *Search
	builds builds
	comms  commSet
	// salvaged is set when the manifest is lost or cannot be trusted.
	salvaged bool
	// unmeasured words each Job.Unmeasured.
	unmeasured []string
	passedOver string // the one of them that the user chose

	mu         sync.Mutex
	damage     map[string]error
	lostChunks map[[2]string]*lostChunks // by log and cause
}

// Job is one MPI world.
type Job struct {
	Name string
	// Library is the MPI library's description of itself.
	Library string
	Size    int
	// Unmeasured lists, in order, the ranks that have no log though none was lost.
	Unmeasured []Rank
}

// Process is what one log holds. A simulated job is one process with the streams of every rank.
type Process struct {
	// Log is the path of the file.
	Log           string
	Host, Program string
	PID, Parent   int
	// Clock is the same for processes that share a monotonic clock, whose times compare exactly.
	Clock string
	// Job indexes Experiment.Jobs. Job and Rank are -1 in Experiment.Others.
	Job  int
	Rank Rank
	// Streams are in order of rank and thread, with calls before samples.
	Streams []*Stream
	// Children are the rank's other processes: those that it started, and what it ran before and
	// after an exec. Their streams are samples, with threads numbered on from the rank's own.
	Children []*Process
	// Start is when recording began.
	Start time.Duration
	// Exited is set if the process ended in order, at End.
	Exited bool
	End    time.Duration
	// Stopped says why recording stopped early, at StoppedAt, or is empty.
	Stopped   string
	StoppedAt time.Duration
	// Pauses are the times for which the user had recording off, in order.
	Pauses []Span
	// Finalized is set if a real MPI's MPI_Finalize returned, whether or not that call was recorded.
	Finalized bool
	// Neighbours lists the ranks from which the process receives in a communicator's neighbourhood collectives.
	Neighbours map[CommID][]Rank
	// Variables are the performance variables that the process found. Those of a simulated job hold for all its ranks.
	Variables map[VariableID]Variable
	// Inside is nil if the process said nothing of its view, which on a real MPI means that it has none.
	Inside *Inside
	// Format is the version in which its log was recorded.
	Format int
	// Watched is set if its samples tell the time for which their threads had no core.
	Watched bool
	// Placement is nil for a simulated process, and in format 1.
	Placement *Placement
	// OpenMP names the runtime with which it opened a parallel region, or is empty.
	OpenMP string

	failed bool // a simulated job that ended early
	// threads is the highest number of a thread, the children's included.
	threads int
	// cpu is the kernel's count, and sampled the weight of the samples.
	cpu, sampled time.Duration
}

// Span is a stretch of time. An End of zero means that it lasted to the end of the run.
type Span struct{ Start, End time.Duration }

// Stream is the calls, or the clock samples, of one thread of one rank.
type Stream struct {
	Process *Process
	Rank    Rank
	// Thread counts from 1. TID is the operating system's number for it, if known.
	Thread, TID int
	Samples     bool
	// Unfinished is the call that the thread was in when its log ended, or nil.
	Unfinished *Unfinished

	source *source
	key    streamKey
	chunks []chunkPlace
}

// Unfinished is a call that began and never returned. It is not among the events.
type Unfinished struct {
	Stack StackID
	Start time.Duration
	Comm  CommID
	Peer  Rank
	Tag   int32
}

// Ranks returns the number of world ranks: the size of the largest job.
func (e *Experiment) Ranks() int {
	ranks := 0
	for _, job := range e.Jobs {
		ranks = max(ranks, job.Size)
	}
	return ranks
}
