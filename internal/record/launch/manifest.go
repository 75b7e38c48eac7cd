package launch

import (
	"os"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/version"
)

// newManifest describes a run that is about to start.
func newManifest(options Options, p plan) experiment.Manifest {
	// These two only describe the run, so it goes ahead without them.
	directory, _ := os.Getwd()
	host, _ := os.Hostname()
	settings := experiment.Settings{
		Interval: options.Interval, MPI: options.MPI, Inside: options.Inside, Variables: options.Pvars, Limit: options.Limit,
		ToggleSignal: int(options.Toggle.Signal), StartPaused: options.Toggle.Paused,
		WindowStart: options.Window.Start, WindowEnd: options.Window.End,
	}
	if p.simulated {
		settings.Inside = options.MPI
		settings.Simulated = &experiment.Network{
			Latency: options.Latency, Bandwidth: options.Bandwidth, Bcast: options.Bcast, Allreduce: options.Allreduce,
		}
	}
	return experiment.Manifest{
		Version:   version.String(),
		Command:   p.command,
		Directory: directory,
		Host:      host,
		Started:   time.Now(),
		Settings:  settings,
		Notes:     options.Notes,
	}
}
