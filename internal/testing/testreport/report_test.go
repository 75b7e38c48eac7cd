package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestReport(t *testing.T) {
	for name, test := range map[string]struct {
		events []event
		want   string
	}{
		"a pass is quiet and a skip gives its reason": {[]event{
			{"output", "m/a", "TestQuiet", "    a_test.go:5: chatter\n"},
			{"pass", "m/a", "TestQuiet", ""},
			{"output", "m/a", "TestMPI", "    a_test.go:9: needs mpicc\n"},
			{"output", "m/a", "TestMPI", "--- SKIP: TestMPI (0.00s)\n"},
			{"skip", "m/a", "TestMPI", ""},
			{"output", "m/a", "", "PASS\n"},
			{"output", "m/a", "", "ok  \tm/a\t0.1s\n"},
			{"pass", "m/a", "", ""},
		}, "ok  \tm/a\t0.1s\n\nSkipped, needs mpicc:\n    a.TestMPI\n\n1 passed, 0 failed, 1 skipped\n"},
		"a failure shows its output and counts once": {[]event{
			{"output", "m/a", "TestSum", "=== RUN   TestSum\n"},
			{"output", "m/a", "TestSum", "    a_test.go:5: got 3\n"},
			{"fail", "m/a", "TestSum", ""},
			{"fail", "m/a", "", ""},
		}, "    a_test.go:5: got 3\n\n0 passed, 1 failed, 0 skipped\n"},
		"a timeout shows the unfinished test": {[]event{
			{"output", "m/a", "TestHang", "panic: test timed out\n"},
			{"output", "m/a", "", "FAIL\tm/a\n"},
			{"fail", "m/a", "", ""},
		}, "panic: test timed out\nFAIL\tm/a\n\n0 passed, 1 failed, 0 skipped\n"},
		"a package that does not build fails": {[]event{
			{"build-output", "", "", "a.go:1: undefined: x\n"},
			{"fail", "m/a", "", ""},
		}, "a.go:1: undefined: x\n\n0 passed, 1 failed, 0 skipped\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var events bytes.Buffer
			for _, e := range test.events {
				if err := json.NewEncoder(&events).Encode(e); err != nil {
					t.Fatal(err)
				}
			}
			var got strings.Builder
			if err := report(&got, &events); err != nil || got.String() != test.want {
				t.Errorf("got %q, %v; want %q", got.String(), err, test.want)
			}
		})
	}
}
