package totals

import (
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// UnavailableError is a metric that an experiment cannot give.
type UnavailableError struct {
	Path   string
	Metric metrics.Metric
	// Reason also says how to record it.
	Reason string
}

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("%s cannot give %v: %s", e.Path, e.Metric, e.Reason)
}

// Available returns the metrics that the experiment can give. It reads no calls, so only Check
// finds that all the traffic inside collectives bypassed the recorder.
func Available(e *experiment.Experiment) (available metrics.Set) {
	for _, s := range suppliers {
		if s.reason(e) == "" {
			available |= s.metrics
		}
	}
	return available
}

// Check returns an *UnavailableError if the experiment cannot give a wanted metric.
func Check(e *experiment.Experiment, wanted metrics.Set) error {
	if err := checkRecorded(e, wanted); err != nil || wanted&metrics.Inner() == 0 {
		return err
	}
	return checkSeen(run.New(e), wanted)
}

// CheckRun is Check for an open run, which remembers what had to be read.
func CheckRun(r *run.Run, wanted metrics.Set) error {
	if err := checkRecorded(r.Experiment, wanted); err != nil || wanted&metrics.Inner() == 0 {
		return err
	}
	return checkSeen(r, wanted)
}

func checkRecorded(e *experiment.Experiment, wanted metrics.Set) error {
	for _, s := range suppliersOf(wanted) {
		if reason := s.reason(e); reason != "" {
			return &UnavailableError{e.Path, (wanted & s.metrics).Members()[0], reason}
		}
	}
	return nil
}

func checkSeen(r *run.Run, wanted metrics.Set) error {
	if reason := collectives.Bypassed(r); reason != "" {
		return &UnavailableError{r.Path, (wanted & metrics.Inner()).Members()[0], reason}
	}
	return nil
}

func (s supplier) reason(e *experiment.Experiment) string {
	if len(e.Processes) == 0 && len(e.Damage()) > 0 {
		return "none of its logs can be read"
	}
	return s.lack(e)
}

// lackOfSamples goes by the recorder's word. Without that, a run that has none was merely short, and zero is its true value.
func lackOfSamples(e *experiment.Experiment) string {
	if e.Manifest.Settings.Interval == 0 {
		return "clock profiling was off; record it with collect -p on"
	}
	return e.SamplingFailure()
}

func lackOfWatching(e *experiment.Experiment) string {
	switch {
	case e.Manifest.Settings.Simulated != nil:
		return "simulated ranks have no threads of their own; record a program on a real MPI"
	case lackOfSamples(e) != "":
		return lackOfSamples(e)
	case !slices.ContainsFunc(e.Processes, func(p *experiment.Process) bool { return p.Watched }):
		return "its threads were not watched off their cores; record it again with this version of collect, where /proc can be read"
	}
	return ""
}

func lackOfOpenMP(e *experiment.Experiment) string {
	if reason := lackOfWatching(e); reason != "" {
		return reason
	}
	if !slices.ContainsFunc(e.Processes, func(p *experiment.Process) bool { return p.OpenMP != "" }) {
		return "no process opened an OpenMP region; record a program that is built with -fopenmp and linked to a shared runtime"
	}
	return ""
}

func lackOfCalls(e *experiment.Experiment) string {
	switch {
	case !e.Manifest.Settings.MPI:
		return "MPI tracing was off; record it with collect -m on"
	case !e.UsedMPI:
		return "no process was seen to start MPI; record an MPI job, as in collect -- mpirun -np 4 ./app"
	}
	return ""
}

func lackOfPayloads(e *experiment.Experiment) string {
	if reason := lackOfCalls(e); reason != "" || !run.IsFormat1(e) {
		return reason
	}
	return "format 1 lacks what the root of a collective gives; record it again with this version of collect"
}

func lackOfView(e *experiment.Experiment) string {
	if reason := lackOfCalls(e); reason != "" {
		return reason
	}
	return collectives.Obstacle(e)
}
