package experiment

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/record/handoff"
)

// Fate says what became of a process.
type Fate uint8

// The fates of a process.
const (
	// Finished is an orderly end, after MPI_Finalize where that can be seen.
	Finished Fate = iota
	// Running is a process that is alive on this host.
	Running
	// Unseen has not recorded its end, and may be alive where it cannot be looked for.
	Unseen
	// Aborted called MPI_Abort.
	Aborted
	// Died was killed or crashed.
	Died
	// Quit exited without finishing MPI_Finalize.
	Quit
	// Stopped outlived its recording, so its end is unknown.
	Stopped
	// Failed is a simulated job that a deadlock or a rank's error ended. Warnings has the cause.
	Failed
)

var fatePhrases = [...]string{
	Finished: "finished", Running: "still running", Unseen: "still running or killed", Aborted: "called MPI_Abort",
	Died: "killed or crashed", Quit: "exited without finishing MPI_Finalize", Stopped: "recording stopped",
	Failed: "ended by a deadlock or an error",
}

// String returns the fate as a short phrase.
func (f Fate) String() string { return fatePhrases[f] }

// Fate says what became of one of the experiment's processes.
func (e *Experiment) Fate(p *Process) Fate {
	switch {
	case p.Stopped != "":
		return Stopped
	case p.failed:
		return Failed
	case !p.Finalized && e.began(p, "MPI_Abort"): // MPICH 5 may return from it before the launcher's kill
		return Aborted
	case p.Exited && e.skippedFinalize(p):
		return Quit
	case p.Exited:
		return Finished
	}
	if !strings.HasSuffix(p.Log, sealedSuffix) {
		if alive, known := p.alive(); alive {
			return Running
		} else if !known && e.Manifest.End == nil {
			return Unseen
		}
	}
	// Some programs leave by _exit or exec, which loses no call once MPI has ended.
	if p.Finalized {
		return Finished
	}
	if end := e.Manifest.End; !e.UsedMPI && end != nil && end.ExitStatus == 0 {
		return Finished
	}
	return Died
}

func (e *Experiment) skippedFinalize(p *Process) bool {
	if p.Finalized {
		return false
	}
	expected := len(p.Pauses) > 0 && e.UsedMPI || e.began(p, "MPI_Init") || e.began(p, "MPI_Init_thread") ||
		e.began(p, "MPI_Session_init")
	return e.endsIn(p, "MPI_Finalize") || expected && !e.began(p, "MPI_Finalize")
}

func (e *Experiment) isCallOf(stack StackID, function string) bool {
	return stack != 0 && e.Leaf(stack)[0].Function == function
}

// began reports whether a process entered an MPI function, which is when a site is defined.
func (e *Experiment) began(p *Process, function string) bool {
	return len(p.Streams) > 0 && p.Streams[0].source.hasSite(function)
}

func (e *Experiment) endsIn(p *Process, function string) bool {
	return slices.ContainsFunc(p.Streams, func(s *Stream) bool {
		return s.Unfinished != nil && e.isCallOf(s.Unfinished.Stack, function)
	})
}

// alive looks for the process without signalling it. Its environment tells it from a zombie, and
// from a stranger that has inherited its number; so does its mapped log, if it has overwritten that.
func (p *Process) alive() (alive, known bool) {
	if host, err := os.Hostname(); err != nil || host != p.Host {
		return false, false
	}
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.PID))
	if bytes.Contains(environment, []byte(handoff.ExperimentVariable+"=")) {
		return true, true
	}
	mapped, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.PID))
	return bytes.Contains(mapped, []byte("/"+filepath.Base(p.Log))), !errors.Is(err, fs.ErrPermission)
}

// Incomplete returns the reasons why the experiment is not the record of a whole run, or nil if it
// is: ranks that did not finish or were not measured, a signal, or an end that nothing saw. Damage lists lost files and data.
func (e *Experiment) Incomplete() []string {
	type outcome struct {
		fate   Fate
		detail string
		job    int
	}
	var order []outcome
	ranks := map[outcome]map[int]bool{}
	running := false
	for _, p := range e.Processes {
		o := outcome{e.Fate(p), p.Stopped, p.Job}
		if o.fate == Finished {
			continue
		}
		if ranks[o] == nil {
			order, ranks[o] = append(order, o), map[int]bool{}
		}
		ranks[o][int(p.Rank)] = true
		running = running || o.fate == Running || o.fate == Unseen
	}
	slices.SortStableFunc(order, func(a, b outcome) int { return int(a.fate) - int(b.fate) })
	var reasons []string
	for _, o := range order {
		reason := e.nameRanks(o.job, ranks[o]) + ": " + o.fate.String()
		if o.detail != "" {
			reason += " (" + o.detail + ")"
		}
		reasons = append(reasons, reason)
	}
	reasons = append(reasons, e.unmeasured...)
	switch end := e.Manifest.End; {
	case end == nil && !running && !e.salvaged:
		reasons = append(reasons, "collect has not recorded the end: it was killed, or is still at work")
	case end != nil && end.Signal != "":
		reasons = append(reasons, "the command was ended by signal "+end.Signal)
	}
	return reasons
}

// PartialByChoice reports whether all that Incomplete has to say is that some ranks were run without collect.
func (e *Experiment) PartialByChoice() bool {
	return slices.Equal(e.Incomplete(), []string{e.passedOver})
}

func (e *Experiment) nameRanks(job int, ranks map[int]bool) string {
	if e.Manifest.Settings.Simulated != nil {
		return "the simulated job"
	}
	others := map[int]bool{}
	for rank := range e.Jobs[job].Size {
		if !ranks[rank] {
			others[rank] = true
		}
	}
	name := "ranks "
	if len(ranks) == 1 {
		name = "rank "
	}
	name += absentRanks(others, e.Jobs[job].Size)
	if len(e.Jobs) > 1 {
		name += fmt.Sprintf(" of job %d", job+1)
	}
	return name
}

// TimeOf places a time of day among the times of a process's events. It reports false if the
// process's log cannot be read.
func (p *Process) TimeOf(moment time.Time) (time.Duration, bool) {
	l := readLogs([]string{p.Log})[0]
	if len(l.readings) == 0 {
		return 0, false
	}
	return p.Start + moment.Sub(time.Unix(0, int64(l.readings[0].real))), true
}
