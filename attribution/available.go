package attribution

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/metrics"
)

// The metrics that one reading of each kind of stream gives.
var (
	sampled = metrics.SetOf(metrics.TotalCPU)
	traced  = metrics.SetOf(metrics.MPITime, metrics.MPISend, metrics.MPIReceive, metrics.MPIBytesSent,
		metrics.MPIBytesReceived, metrics.MPICalls, metrics.MPIOther,
		metrics.MPIBytesPut, metrics.MPIBytesGet, metrics.MPIBytesWritten, metrics.MPIBytesRead)
)

func suppliedBy(stream *experiment.Stream) metrics.Set {
	if stream.Samples {
		return sampled
	}
	return traced
}

// Available returns the metrics that the experiment can give. It reads no calls, so only Check
// finds that all the traffic inside collectives bypassed the recorder.
func Available(e *experiment.Experiment) metrics.Set {
	var available metrics.Set
	for _, m := range metrics.All().Members() {
		if obstacle(e, m) == "" {
			available |= metrics.SetOf(m)
		}
	}
	return available
}

// Check returns an error, saying how to record it, if the experiment cannot give a wanted metric.
func Check(e *experiment.Experiment, wanted metrics.Set) error {
	for _, m := range wanted.Members() {
		if reason := obstacle(e, m); reason != "" {
			return fmt.Errorf("%s cannot give %v: %s", e.Path, m, reason)
		}
	}
	if inner := (wanted & metrics.Inner()).Members(); inner != nil {
		if reason := inside.Bypassed(e); reason != "" {
			return fmt.Errorf("%s cannot give %v: %s", e.Path, inner[0], reason)
		}
	}
	return nil
}

func obstacle(e *experiment.Experiment, m metrics.Metric) string {
	switch settings := e.Manifest.Settings; {
	case len(e.Processes) == 0 && len(e.Damage()) > 0:
		return "none of its logs can be read"
	case sampled.Has(m) && settings.Interval == 0:
		return "clock profiling was off; record it with collect -p on"
	case sampled.Has(m):
		return samplingFailure(e)
	case !settings.MPI:
		return "MPI tracing was off; record it with collect -m on"
	case !e.UsedMPI:
		return "no process was seen to start MPI; record an MPI job, as in collect -- mpirun -np 4 ./app"
	case metrics.Inner().Has(m):
		return inside.Obstacle(e)
	}
	return ""
}

// samplingFailure returns the recorder's reason for having no samples at all, or "". Without
// such a note, a run that has none was merely short, and zero is its true value.
func samplingFailure(e *experiment.Experiment) string {
	at := slices.IndexFunc(e.Warnings, func(warning string) bool { return strings.HasPrefix(warning, wire.SamplingNote) })
	if at < 0 {
		return ""
	}
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			if stream.Samples && stream.Events().Next() {
				return ""
			}
		}
	}
	return e.Warnings[at]
}
