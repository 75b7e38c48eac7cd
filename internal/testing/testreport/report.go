package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// event is a line of `go test -json`; see `go doc test2json`.
type event struct {
	Action, Package, Test, Output string
}

// packageRun holds a package's output until it is known to be worth printing.
type packageRun struct {
	running map[string][]string // by test; the package's own lines are under ""
	failed  bool
}

type tally struct {
	out                     io.Writer
	packages                map[string]*packageRun
	skippedFor              map[string][]string // tests, by reason
	passed, failed, skipped int
}

func report(out io.Writer, events io.Reader) error {
	t := tally{out: out, packages: map[string]*packageRun{}, skippedFor: map[string][]string{}}
	for decoder := json.NewDecoder(events); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		t.add(e)
	}
	t.summarize()
	return nil
}

func (t *tally) add(e event) {
	if e.Action == "build-output" {
		fmt.Fprint(t.out, e.Output)
		return
	}
	run := t.packages[e.Package]
	if run == nil {
		run = &packageRun{running: map[string][]string{}}
		t.packages[e.Package] = run
	}
	switch e.Action {
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") && e.Output != "PASS\n" {
			run.running[e.Test] = append(run.running[e.Test], e.Output)
		}
	case "pass", "fail", "skip":
		if e.Test == "" {
			t.endPackage(run, e)
		} else {
			t.endTest(run, e)
		}
	}
}

func (t *tally) endTest(run *packageRun, e event) {
	lines := run.running[e.Test]
	delete(run.running, e.Test)
	switch e.Action {
	case "pass":
		t.passed++
	case "fail":
		t.failed++
		run.failed = true
		fmt.Fprint(t.out, strings.Join(lines, ""))
	case "skip":
		t.skipped++
		reason := skipReason(lines)
		t.skippedFor[reason] = append(t.skippedFor[reason], path.Base(e.Package)+"."+e.Test)
	}
}

// endPackage also prints the tests that never ended, which hold a crash or a timeout.
func (t *tally) endPackage(run *packageRun, e event) {
	for _, test := range slices.Backward(slices.Sorted(maps.Keys(run.running))) {
		fmt.Fprint(t.out, strings.Join(run.running[test], ""))
	}
	if e.Action == "fail" && !run.failed {
		t.failed++ // it did not build, or it died
	}
}

var logLine = regexp.MustCompile(`^\s+\S+\.go:\d+: (.+)`)

// skipReason returns the last thing that a skipped test logged.
func skipReason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if match := logLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return "no reason given"
}

func (t *tally) summarize() {
	for _, reason := range slices.Sorted(maps.Keys(t.skippedFor)) {
		fmt.Fprintf(t.out, "\nSkipped, %s:\n", reason)
		for _, test := range slices.Sorted(slices.Values(t.skippedFor[reason])) {
			fmt.Fprintf(t.out, "    %s\n", test)
		}
	}
	fmt.Fprintf(t.out, "\n%d passed, %d failed, %d skipped\n", t.passed, t.failed, t.skipped)
}
