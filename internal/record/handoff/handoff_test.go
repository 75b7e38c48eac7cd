package handoff

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestSettingsSurviveTheEnvironment(t *testing.T) {
	for _, want := range []Settings{
		{Experiment: "/a b/x=1,y.er", Interval: time.Millisecond, MPI: true, Ranks: 10000, Latency: 5, Bandwidth: 12.5e9},
		{Experiment: "/x.er", ID: 1<<63 - 1, Ranks: 1, Bandwidth: 1},
	} {
		for _, entry := range want.Environment() {
			name, value, _ := strings.Cut(entry, "=")
			t.Setenv(name, value)
		}
		if got, err := FromEnvironment(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	t.Setenv(ExperimentVariable, "")
	t.Setenv(SettingsVariable, "unknown=3")
	want := Settings{Interval: 10 * time.Millisecond, MPI: true, Ranks: 4, Latency: time.Microsecond, Bandwidth: 1e10}
	if got, err := FromEnvironment(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestBadSettings(t *testing.T) {
	for _, text := range []string{"ranks", "ranks=x", "ranks=0", "latency_ns=-1", "bytes_per_s=0"} {
		t.Setenv(SettingsVariable, text)
		if _, err := FromEnvironment(); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestMarkIsRecognised(t *testing.T) {
	if !HasSimulatorMark([]byte("x"+SimulatorMark+"y")) || HasSimulatorMark([]byte(strings.ToLower(SimulatorMark))) {
		t.Error("HasSimulatorMark and SimulatorMark disagree")
	}
}

func TestInsideAndVariablesReachTheRecorder(t *testing.T) {
	want := Settings{Ranks: 2, Bandwidth: 1, Inside: true, Pvars: true, PvarNames: []string{"a", "b"}, PvarInterval: 5}
	for _, entry := range want.Environment() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	if got, err := FromEnvironment(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}
