// Package otf2test reads OTF2 archives with the format's own tools.
package otf2test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

//go:embed read.py
var script string

// Trace is what python3-otf2 finds in an archive.
type Trace struct {
	// Events has a line for each event, by thread. It starts with the time in milliseconds.
	Events map[string][]string
	// Comms has the processes of each communicator.
	Comms map[string][]string
	// Sent and Received add up each end of the messages, by names of processes as in "rank 0>rank 1".
	Sent, Received map[string]Flow
	// Calls counts finished calls other than polls by function, and Sampled adds up each metric.
	Calls, Sampled map[string]int64
	OpenRequests   int
}

// Flow is some messages.
type Flow struct{ Messages, Bytes int64 }

// Read returns the trace in each folder. It fails the test if otf2-print has a warning, if a thread's events go back in
// time or do not nest, or if a request ends that did not start.
func Read(t testing.TB, folders ...string) []Trace {
	t.Helper()
	if _, err := os.Stat("/usr/lib/python3/dist-packages/otf2"); err != nil {
		testenv.Missing(t, "python3-otf2")
	}
	arguments := []string{"-c", script}
	for _, folder := range folders {
		anchor := filepath.Join(folder, "traces.otf2")
		if printed := output(t, testenv.Program(t, "otf2-print"), "-Werror", "--show-all", anchor); bytes.Contains(printed, []byte("INVALID")) {
			t.Fatalf("otf2-print finds something invalid:\n%s", printed)
		}
		arguments = append(arguments, anchor)
	}
	traces, decoder := make([]Trace, len(folders)), json.NewDecoder(bytes.NewReader(output(t, "/usr/bin/python3", arguments...)))
	for i := range traces {
		if err := decoder.Decode(&traces[i]); err != nil {
			t.Fatal(err)
		}
	}
	return traces
}

func output(t testing.TB, program string, arguments ...string) []byte {
	t.Helper()
	var said bytes.Buffer
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stderr = &said
	printed, err := command.Output()
	if err != nil || said.Len() > 0 {
		t.Fatalf("%s: %v\n%s", program, err, &said)
	}
	return printed
}
