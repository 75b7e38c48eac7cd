package mpi_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/record/handoff"
)

// record builds a program of testdata and runs it on two ranks, as collect would.
func record(t *testing.T, name string) *experiment.Experiment {
	t.Helper()
	return recordWith(t, name, handoff.Settings{})
}

// recordWith is record with further settings.
func recordWith(t *testing.T, name string, settings handoff.Settings) *experiment.Experiment {
	t.Helper()
	e, output := recordPrinting(t, name, settings)
	if output != "" {
		t.Fatalf("%s printed: %s", name, output)
	}
	return e
}

// recordPrinting also returns what the program printed.
func recordPrinting(t *testing.T, name string, settings handoff.Settings) (*experiment.Experiment, string) {
	t.Helper()
	program, path := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "run.er")
	if output, err := exec.Command("go", "build", "-o", program, "./testdata/"+name).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := experiment.Create(path, experiment.Manifest{}); err != nil {
		t.Fatal(err)
	}
	settings.Experiment, settings.Interval, settings.MPI, settings.Ranks = path, 10*time.Millisecond, true, 2
	command := exec.Command(program)
	command.Env = append(os.Environ(), settings.Environment()...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	e, err := experiment.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if faults := e.Validate(); len(faults) > 0 {
		t.Fatal(faults)
	}
	return e, string(output)
}

func TestRecordedCallsAndSamples(t *testing.T) {
	e, output := recordPrinting(t, "recorded", handoff.Settings{})
	var used, elapsed time.Duration
	if _, err := fmt.Sscanln(output, &used, &elapsed); err != nil || strings.Count(output, "\n") != 1 {
		t.Fatalf("the program printed %q: %v", output, err)
	}
	var calls []string
	var burnt, heaviest time.Duration
	for _, stream := range e.Processes[0].Streams {
		for cursor := stream.Events(); cursor.Next(); {
			event := cursor.Event()
			var stack []string
			for _, frame := range e.Frames(event.Stack) {
				stack = append(stack, frame.Function)
			}
			if event.Kind != experiment.Sample {
				var bytes []int64
				for _, op := range event.Ops {
					bytes = append(bytes, op.Bytes)
				}
				calls = append(calls, fmt.Sprint(stream.Rank, stack, event.Count, bytes))
			} else if slices.Contains(stack, "main.burn") {
				burnt, heaviest = burnt+event.Busy, max(heaviest, event.Busy)
				if stream.Rank != 1 || event.Start < time.Hour || event.Busy < 10*time.Millisecond || stack[len(stack)-1] != "main.body" {
					t.Errorf("sample of %v on rank %d at %v in %v", event.Busy, stream.Rank, event.Start, stack)
				}
			}
		}
	}
	want := []string{
		"0 [MPI_Init] 1 []",
		"0 [MPI_Irecv main.body] 1 [0]",
		"0 [MPI_Test main.body] 100 []",
		"0 [MPI_Waitall main.finish main.body] 1 [12]",
		"0 [MPI_Bcast main.body] 1 [5 5]",
		"0 [MPI_Finalize] 1 [0]",
		"1 [MPI_Init] 1 []",
		"1 [MPI_Send main.body] 1 [12]",
		"1 [MPI_Waitall main.finish main.body] 1 []",
		"1 [MPI_Bcast main.body] 1 [5 5]",
		"1 [MPI_Finalize] 1 [0]",
	}
	if !slices.Equal(calls, want) {
		t.Errorf("calls:\n%s\nwant:\n%s", strings.Join(calls, "\n"), strings.Join(want, "\n"))
	}
	// A profile lasts a second. Each may end with two periods unfinished, and have a sample outside the burn.
	profiles := elapsed/time.Second + 1
	if slack := profiles * 3 * heaviest; burnt == 0 || (burnt-used).Abs() > slack {
		t.Errorf("a burn of %v was sampled as %v, which is off by more than %v", used, burnt, slack)
	}
}

func TestProgramKeepsItsOwnProfiler(t *testing.T) {
	e := record(t, "profiled")
	if !strings.Contains(strings.Join(e.Warnings, "\n"), "no clock samples") {
		t.Errorf("warnings = %q", e.Warnings)
	}
}
