// Package simrecord records a simulated job in a log: each rank's calls with their stacks, and clock
// samples. Ticks are virtual nanoseconds. The process names its own addresses, so a stripped or
// deleted program reads as well as any.
package simrecord

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/sim"
)

// thread is the number of every rank's only thread.
const thread = 1

// Recorder writes the log of one job.
type Recorder struct {
	log       *wire.Log
	calls     bool // whether to record them
	samples   bool // likewise
	declared  bool
	stacks    *stacks
	sites     *sites
	declarers declarers
	sampler   *sampler                   // nil unless the profiler runs
	variables [len(sim.Variables)]uint32 // the log's identifiers, by index; 0 until defined
	latest    time.Duration
}

// Start creates a log in the experiment that the settings name. Declared says that real time does not
// move the ranks' clocks.
func Start(settings handoff.Settings, declared bool) (*Recorder, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(handoff.Marker(settings.Experiment, settings.ID)); err != nil && settings.ID != 0 {
		return nil, fmt.Errorf("this run's experiment is no longer at %s", settings.Experiment)
	}
	unique := rand.Text()[:8]
	name := fmt.Sprintf("%s.%d.%s.log", host, os.Getpid(), unique)
	log, err := wire.Create(filepath.Join(settings.Experiment, "logs", name), wire.Options{Limit: settings.Limit})
	if err != nil {
		return nil, err
	}
	program := findExecutable()
	log.Process(os.Getpid(), os.Getppid(), host, "simulated", program.path)
	log.Clock(0, 0, uint64(time.Now().UnixNano()))
	log.Rank(0, settings.Ranks, unique, "simulated")
	log.Thread(thread, os.Getpid())
	world := make([]int32, settings.Ranks)
	for rank := range world {
		world[rank] = int32(rank)
	}
	log.Comm(wire.WorldKey, world, nil) // the first defined, so its identifier is sim.WorldID

	r := &Recorder{log: log, calls: settings.MPI, declared: declared, stacks: newStacks(log, program)}
	r.sites = newSites(log, r.stacks)
	r.declarers.known = map[string]uint32{}
	r.samples = settings.Interval > 0
	if r.samples && !declared { // Real CPU time is on no declared clock, and differs from run to run.
		r.sampler = startSampler(log, r.stacks, settings.Interval)
	}
	return r, nil
}

// Rank returns the observer that records a rank.
func (r *Recorder) Rank(rank int) sim.Observer {
	recorder := &rankRecorder{job: r}
	if r.calls {
		recorder.calls = r.log.Stream(wire.LaneCalls, int32(rank), thread)
	}
	if r.samples {
		recorder.samples = r.log.Stream(wire.LaneSamples, int32(rank), thread)
	}
	return recorder
}

// DefineComm relies on the log numbering communicators as the simulator does. The ID serves as the key.
func (r *rankRecorder) DefineComm(id int, worldRanks []int32) {
	r.job.log.CreatedComm(uint64(id), worldRanks, nil, r.site)
}

func (r *rankRecorder) NameComm(id int, name string) { r.job.log.Name(uint32(id), name) }

// Close ends the log of a job, which the failure ended if it is not nil.
func (r *Recorder) Close(failure error) error {
	if r.sampler != nil {
		r.sampler.stop()
	}
	if failure == nil {
		r.log.Exit(uint64(r.latest))
	} else {
		cause, _, _ := strings.Cut(failure.Error(), "\n")
		r.log.JobFailed(cause)
	}
	return r.log.Close()
}
