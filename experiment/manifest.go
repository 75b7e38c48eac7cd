package experiment

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/record/handoff"
)

const (
	manifestName = "manifest.json"
	logsFolder   = "logs"
	rawSuffix    = ".log"
	sealedSuffix = ".sealed"
)

// Manifest says what was run and how.
type Manifest struct {
	// Format is the version of the format. Create sets it.
	Format int `json:"format"`
	// ID tells this experiment's sealed logs from those of others. Create sets it.
	ID uint64 `json:"id,string"`
	// Version is that of the program that recorded the experiment.
	Version   string    `json:"version"`
	Command   []string  `json:"command"`
	Directory string    `json:"directory"`
	Host      string    `json:"host"`
	Started   time.Time `json:"started"`
	Settings  Settings  `json:"settings"`
	Notes     []string  `json:"notes,omitempty"`
	// Predicted is empty unless the times are a prediction. One made from another follows it.
	Predicted []Prediction `json:"predicted,omitempty"`
	// End is nil while the command runs, and if nothing saw it end.
	End *End `json:"end,omitempty"`
	// Measured lists the ranks that ran under collect, where each had a collect of its own. Finish sets it.
	Measured []int `json:"measured,omitempty"`
	// Logs names the logs, without folder or suffix, once they are sealed.
	Logs []string `json:"logs,omitempty"`
}

// Prediction says from which experiment one was predicted, and under which changes.
type Prediction struct {
	From    string `json:"from"`
	Assumed string `json:"assumed"`
}

// Assumed words the changes for which the times are predicted, or is empty.
func (m *Manifest) Assumed() string {
	var all []string
	for _, p := range m.Predicted {
		all = append(all, p.Assumed)
	}
	return strings.Join(all, ", then ")
}

// Settings says what was recorded.
type Settings struct {
	// Interval is the CPU time between clock samples, or zero for no clock profile.
	Interval time.Duration `json:"interval_ns"`
	// MPI is set when MPI calls were recorded, and Inside when the messages in collectives were.
	MPI    bool `json:"mpi"`
	Inside bool `json:"inside"`
	// Variables is set when the library's performance variables were sampled.
	Variables bool `json:"pvars,omitempty"`
	// ToggleSignal is the number of the signal that paused and resumed recording, or zero.
	// StartPaused is set when recording waited for the first such signal.
	ToggleSignal int  `json:"toggle_signal,omitempty"`
	StartPaused  bool `json:"paused,omitempty"`
	// WindowStart and WindowEnd bound the time recorded, from each process's start. Zero is no bound.
	WindowStart time.Duration `json:"start_ns,omitempty"`
	WindowEnd   time.Duration `json:"end_ns,omitempty"`
	// Limit is the most bytes that a job could record, or zero for no limit.
	Limit int64 `json:"limit_bytes,omitempty"`
	// Simulated is nil unless the job ran on the simulated runtime.
	Simulated *Network `json:"simulated,omitempty"`
}

// Network is the simulated runtime's model of the network.
type Network struct {
	Latency time.Duration `json:"latency_ns"`
	// Bandwidth is in bytes a second.
	Bandwidth float64 `json:"bytes_per_second"`
	// Bcast and Allreduce name those collectives' algorithms, as collect's options do.
	Bcast     string `json:"bcast,omitempty"`
	Allreduce string `json:"allreduce,omitempty"`
}

// End says how the command ended.
type End struct {
	Time       time.Time `json:"time"`
	ExitStatus int       `json:"exit_status"`
	// Signal names the signal that ended the command, if one did.
	Signal string `json:"signal,omitempty"`
}

// Create makes an experiment with no logs. If path is taken, the error is fs.ErrExist.
func Create(path string, manifest Manifest) error {
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	// Recorders read their settings as signed numbers.
	manifest.Format, manifest.ID = wire.Version, rand.Uint64()>>1|1 //nolint:gosec // it is no secret
	err := os.Mkdir(filepath.Join(path, logsFolder), 0o777)
	if err == nil {
		err = os.WriteFile(handoff.Marker(path, manifest.ID), nil, 0o666)
	}
	if err == nil {
		err = writeManifest(path, manifest)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(path))
	}
	return nil
}

// ReadManifest returns an experiment's manifest, and reads no log.
func ReadManifest(path string) (Manifest, error) { return readManifest(path) }

// Finish records how the command ended.
func Finish(path string, end End) error {
	manifest, err := readManifest(path)
	if err != nil {
		return err
	}
	manifest.End = &end
	if joined := handoff.Joined(path); joined != nil {
		manifest.Measured = joined
	}
	return writeManifest(path, manifest)
}
