// Package handoff is how collect tells a recorder what to do: through environment variables, which
// pass through scripts and launchers. The C collector reads the same variables.
package handoff

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The variables that collect sets.
const (
	// ExperimentVariable holds the experiment's absolute directory. Recorders write logs/*.log in it.
	ExperimentVariable = "WAITALL_EXPERIMENT"
	// SettingsVariable holds comma-separated key=integer pairs. Recorders ignore keys that they do not know.
	SettingsVariable = "WAITALL_SETTINGS"
	// PvarsVariable holds the comma-separated names of the performance variables to sample; empty for all.
	PvarsVariable = "WAITALL_PVARS"
	// WrappersVariable holds library:wrappers:library:wrappers..., each library by its real path.
	WrappersVariable = "WAITALL_WRAPPERS"
	// BuilderVariable names a program that, given --build-wrappers LIBRARY, prints the path of its wrappers.
	BuilderVariable = "WAITALL_BUILDER"
	// ExportsVariable holds the comma-separated names of the variables that Open MPI 4 is to pass to other hosts.
	ExportsVariable = "WAITALL_EXPORTS"
)

// What a recorder does when it is told nothing else.
const (
	DefaultInterval     = 10 * time.Millisecond
	DefaultRanks        = 4
	DefaultLatency      = time.Microsecond
	DefaultBandwidth    = 10e9
	DefaultPvarInterval = 10 * time.Millisecond
)

// The names of the simulated runtime's algorithms, with each collective's default first.
const (
	BcastBinomial     = "binomial"
	BcastLinear       = "linear"
	AllreduceDoubling = "doubling"
	AllreduceRing     = "ring"
)

// SimulatorMark is in the data of every program that calls FromEnvironment, stripped or not.
// Code that names this constant carries the mark too, so look for it with HasSimulatorMark.
const SimulatorMark = "WAITALL_SIMULATED_RUNTIME_5C1E9A47"

// HasSimulatorMark reports whether a program's data holds SimulatorMark, without marking its caller.
func HasSimulatorMark(data []byte) bool {
	return bytes.Contains(data, bytes.ToUpper([]byte("waitall_simulated_runtime_5c1e9a47")))
}

// Settings is what a recorder is asked to do.
type Settings struct {
	Experiment string        // absolute directory; empty when not under collect
	ID         uint64        // of the experiment's manifest, below 2⁶³; see Marker
	Interval   time.Duration // between clock samples; 0 for none
	MPI        bool          // whether to record MPI calls
	Ranks      int           // of the simulated job
	Latency    time.Duration // of the simulated network; may be 0
	Bandwidth  float64       // of the simulated network, in bytes a second
	Bcast      string        // the simulated algorithm; empty for the default
	Allreduce  string        // likewise
	Limit      int64         // on the bytes recorded by the whole job; 0 for none
	Toggle     Toggle
	Window     Window

	Inside       bool          // whether to record the messages inside collectives
	Pvars        bool          // whether to sample performance variables
	PvarNames    []string      // those to sample; nil for all
	PvarInterval time.Duration // the least time between samples; 0 for every call
}

// Marker returns the path of the file that tells an experiment from another that has taken its name.
// A recorder creates a log only beside it.
func Marker(experiment string, id uint64) string {
	return filepath.Join(experiment, "logs", "."+strconv.FormatUint(id, 10))
}

// Ranks that each run collect sign a roster in their experiment: RosterPrefix+LAUNCH/JoinedFolder/RANK.
const (
	RosterPrefix = "launch-"
	JoinedFolder = "joined"
)

// Joined returns, in order, the ranks that have signed an experiment's roster, if it has one.
func Joined(experiment string) (ranks []int) {
	names, _ := fs.Glob(os.DirFS(experiment), RosterPrefix+"*/"+JoinedFolder+"/*") // the pattern is valid
	for _, name := range names {
		if rank, err := strconv.Atoi(filepath.Base(name)); err == nil {
			ranks = append(ranks, rank)
		}
	}
	slices.Sort(ranks)
	return ranks
}

// Toggle is a signal that pauses and resumes recording. The zero value is none.
type Toggle struct {
	Signal syscall.Signal
	Paused bool // at the start
}

// Window is the time to record, from each process's start. An End of 0 is the process's end.
type Window struct {
	Start, End time.Duration
}

// Environment returns the settings as NAME=value entries. A zero Ranks or Bandwidth asks for the default.
func (s Settings) Environment() []string {
	mpi := 0
	if s.MPI {
		mpi = 1
	}
	pairs := fmt.Sprintf("interval_ns=%d,mpi=%d,latency_ns=%d", s.Interval.Nanoseconds(), mpi, s.Latency.Nanoseconds())
	if s.ID != 0 {
		pairs += fmt.Sprintf(",id=%d", s.ID)
	}
	if s.Ranks != 0 {
		pairs += fmt.Sprintf(",ranks=%d", s.Ranks)
	}
	if s.Bandwidth != 0 {
		pairs += fmt.Sprintf(",bytes_per_s=%.0f", math.Ceil(s.Bandwidth))
	}
	if s.Bcast == BcastLinear {
		pairs += ",linear_bcast=1"
	}
	if s.Allreduce == AllreduceRing {
		pairs += ",ring_allreduce=1"
	}
	if s.Limit != 0 {
		pairs += fmt.Sprintf(",limit_bytes=%d", s.Limit)
	}
	if s.Toggle.Signal != 0 {
		pairs += fmt.Sprintf(",toggle_signal=%d", int(s.Toggle.Signal))
	}
	if s.Toggle.Paused {
		pairs += ",paused=1"
	}
	if s.Window != (Window{}) {
		pairs += fmt.Sprintf(",start_ns=%d,end_ns=%d", s.Window.Start.Nanoseconds(), s.Window.End.Nanoseconds())
	}
	if s.Inside {
		pairs += ",inside=1"
	}
	var names []string
	if s.Pvars {
		pairs += fmt.Sprintf(",pvars=1,pvar_interval_ns=%d", s.PvarInterval.Nanoseconds())
		names = []string{PvarsVariable + "=" + strings.Join(s.PvarNames, ",")}
	}
	return append([]string{ExperimentVariable + "=" + s.Experiment, SettingsVariable + "=" + pairs}, names...)
}

// FromEnvironment returns the settings for the simulated runtime, with defaults for those not given.
func FromEnvironment() (Settings, error) {
	_ = os.Getenv(SimulatorMark) // a use that neither the compiler nor the linker can drop

	s := Settings{
		Experiment: os.Getenv(ExperimentVariable),
		Interval:   DefaultInterval,
		MPI:        true,
		Ranks:      DefaultRanks,
		Latency:    DefaultLatency,
		Bandwidth:  DefaultBandwidth,
	}
	for pair := range strings.FieldsFuncSeq(os.Getenv(SettingsVariable), func(r rune) bool { return r == ',' }) {
		key, text, _ := strings.Cut(pair, "=")
		value, err := strconv.ParseInt(text, 10, 64)
		if err != nil || value < 0 {
			return Settings{}, fmt.Errorf("%s: %q is not key=number", SettingsVariable, pair)
		}
		switch key {
		case "interval_ns":
			s.Interval = time.Duration(value)
		case "id":
			s.ID = uint64(value)
		case "mpi":
			s.MPI = value != 0
		case "inside":
			s.Inside = value != 0
		case "pvars":
			s.Pvars = value != 0
		case "pvar_interval_ns":
			s.PvarInterval = time.Duration(value)
		case "ranks":
			s.Ranks = int(value)
		case "latency_ns":
			s.Latency = time.Duration(value)
		case "linear_bcast":
			if value != 0 {
				s.Bcast = BcastLinear
			}
		case "ring_allreduce":
			if value != 0 {
				s.Allreduce = AllreduceRing
			}
		case "limit_bytes":
			s.Limit = value
		case "bytes_per_s":
			s.Bandwidth = float64(value)
		}
	}
	if names := os.Getenv(PvarsVariable); s.Pvars && names != "" {
		s.PvarNames = strings.Split(names, ",")
	}
	if s.Ranks == 0 || s.Bandwidth == 0 {
		return Settings{}, fmt.Errorf("%s: ranks and bytes_per_s must be above 0", SettingsVariable)
	}
	return s, nil
}
