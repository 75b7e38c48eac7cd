package report

import (
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

func TestTitlesNameTheSimulatedNetwork(t *testing.T) {
	run := func(path string, network *experiment.Network) *run.Run {
		e := &experiment.Experiment{Path: path}
		e.Manifest.Settings.Simulated = network
		return run.New(e)
	}
	cluster := run("cluster", nil)
	fast := run("fast", &experiment.Network{Latency: time.Microsecond, Bandwidth: 10e9})
	slow := run("slow", &experiment.Network{Latency: time.Millisecond, Bandwidth: 1e9})
	const onFast, onSlow = "simulated, latency 1µs, bandwidth 10 GB/s", "simulated, latency 1ms, bandwidth 1 GB/s"
	for want, subject := range map[string]Subject{
		"":                                    {cluster},
		" (times are " + onFast + ")":         {fast, fast},
		" (times of slow are " + onSlow + ")": {cluster, slow},
		" (times of fast are " + onFast + "; times of slow are " + onSlow + ")": {fast, slow},
	} {
		if got := subject.timesCaveat(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHeaderNamesTheAlgorithms(t *testing.T) {
	e := &experiment.Experiment{}
	e.Manifest.Settings.Simulated = &experiment.Network{Bcast: "linear", Allreduce: "ring"}
	values := map[any]any{}
	for _, row := range Header(Subject{run.New(e)}).Rows {
		values[row[0]] = row[1]
	}
	if values["Broadcast"] != "linear" || values["Allreduce"] != "ring" {
		t.Errorf("got %v, want a linear broadcast and a ring allreduce", values)
	}
}
