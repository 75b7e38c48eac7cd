package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/waitall/waitall/internal/wire"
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
	// Version is that of the program that recorded the experiment.
	Version   string    `json:"version"`
	Command   []string  `json:"command"`
	Directory string    `json:"directory"`
	Host      string    `json:"host"`
	Started   time.Time `json:"started"`
	Settings  Settings  `json:"settings"`
	Notes     []string  `json:"notes,omitempty"`
	// End is nil while the command runs, and if nothing saw it end.
	End *End `json:"end,omitempty"`
	// Logs names the logs, without folder or suffix, once they are sealed.
	Logs []string `json:"logs,omitempty"`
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
	manifest.Format = wire.Version
	err := os.Mkdir(filepath.Join(path, logsFolder), 0o777)
	if err == nil {
		err = writeManifest(path, manifest)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(path))
	}
	return nil
}

// Finish records how the command ended.
func Finish(path string, end End) error {
	manifest, err := readManifest(path)
	if err != nil {
		return err
	}
	manifest.End = &end
	return writeManifest(path, manifest)
}

func writeManifest(path string, manifest Manifest) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(path, manifestName), append(text, '\n'), 0o666, renameio.WithTempDir(path))
}

func readManifest(path string) (Manifest, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Manifest{}, fmt.Errorf("no experiment at %s: %w", path, fs.ErrNotExist)
	case err != nil:
		return Manifest{}, err
	case !info.IsDir():
		return Manifest{}, fmt.Errorf("%s is not an experiment: it is a file, and an experiment is a folder", path)
	}
	text, err := os.ReadFile(filepath.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, fmt.Errorf("%s is not an experiment: it has no %s", path, manifestName)
	} else if err != nil {
		return Manifest{}, err
	}
	manifest, err := parseManifest(text)
	if err != nil {
		return Manifest{}, fmt.Errorf("%s %w", path, err)
	}
	return manifest, nil
}

func parseManifest(text []byte) (Manifest, error) {
	var manifest Manifest
	// The version is read alone, since a newer format may give other fields new types.
	var version struct{ Format int }
	err := json.Unmarshal(text, &version)
	switch {
	case err != nil:
	case version.Format > wire.Version:
		return manifest, fmt.Errorf("has format %d, newer than the %d that this program reads: use a newer Waitall",
			version.Format, wire.Version)
	case version.Format < 1:
		return manifest, fmt.Errorf("is not an experiment: its %s names no format", manifestName)
	default:
		err = json.Unmarshal(text, &manifest)
	}
	if err != nil {
		return manifest, fmt.Errorf("has a damaged %s: %w", manifestName, err)
	}
	return manifest, nil
}
