package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/waitall/waitall/internal/record/handoff"
)

// lackedOptions says what each option of Sun's collect does that this one does not.
var lackedOptions = map[string]string{
	"-A": "archiving", "-F": "choosing descendants", "-H": "heap tracing", "-I": "instrumented output",
	"-J": "Java options", "-N": "excluding libraries", "-O": "a file for messages", "-P": "attaching to a process",
	"-R": "the readme", "-S": "periodic samples", "-c": "instruction counts", "-h": "hardware counters",
	"-i": "I/O tracing", "-j": "Java profiling", "-l": "samples on a signal", "-r": "race detection",
	"-s": "lock tracing", "-x": "stopping for a debugger",
}

func lacked(option string) error {
	return fmt.Errorf("%s (%s) is an option of Sun's collect that Waitall does not have", option, lackedOptions[option])
}

// parseMPIName reads -M. The name is only checked, since the program itself shows which library it loads.
func parseMPIName(text string) (bool, error) {
	name := strings.TrimRight(strings.ToUpper(text), "0123456789.")
	if !slices.Contains([]string{"OMPT", "CT", "OPENMPI", "MPICH", "MVAPICH", "INTEL", "OFF"}, name) {
		return false, errors.New("want OMPT, CT, OPENMPI, MPICH, MPICH2, MVAPICH2, INTEL or off")
	}
	return name != "OFF", nil
}

// unfitSignals cannot be caught, report faults, or are needed by the sampler, the C library, Go or job control.
var unfitSignals = []syscall.Signal{
	unix.SIGKILL, unix.SIGSTOP, unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP, unix.SIGABRT,
	unix.SIGSYS, unix.SIGPROF, unix.SIGCHLD, unix.SIGPIPE, unix.SIGURG, 32, 33, 34,
}

// parseToggle reads -y: SIGNAL[,r].
func parseToggle(text string) (handoff.Toggle, error) {
	name, flag, running := strings.Cut(strings.ToUpper(text), ",")
	name = strings.TrimSpace(name)
	signal := unix.SignalNum("SIG" + strings.TrimPrefix(name, "SIG"))
	if number, err := strconv.Atoi(name); err == nil {
		signal = syscall.Signal(number)
	}
	switch {
	case signal < 1 || signal > 64 || running && strings.TrimSpace(flag) != "R":
		return handoff.Toggle{}, errors.New("want a signal, as in USR1, or USR1,r to start with recording on")
	case slices.Contains(unfitSignals, signal):
		return handoff.Toggle{}, errors.New("that signal has another use; try USR1")
	}
	return handoff.Toggle{Signal: signal, Paused: !running}, nil
}

// parseWindow reads -t: END or START-END.
func parseWindow(text string) (handoff.Window, error) {
	first, last, both := strings.Cut(text, "-")
	if !both {
		first, last = "0", first
	}
	start, startErr := parseSeconds(first)
	end, endErr := parseSeconds(last)
	if startErr != nil || endErr != nil || end < 0 || end != 0 && end <= start {
		return handoff.Window{}, errors.New("want END or START-END in seconds, or minutes with m, as in 30 or 10-2m; END must be later, or 0")
	}
	return handoff.Window{Start: start, End: end}, nil
}

func parseSeconds(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	return time.ParseDuration(text)
}

// parseLimit reads -L, in megabytes, and returns bytes.
func parseLimit(text string) (int64, error) {
	text = strings.ToLower(text)
	if text == "unlimited" || text == "none" {
		return 0, nil
	}
	megabytes, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "mb")), 64)
	if err != nil || math.IsNaN(megabytes) || megabytes <= 0 || megabytes > 1e12 {
		return 0, errors.New("want a number of megabytes above 0, or unlimited")
	}
	return int64(math.Ceil(megabytes * (1 << 20))), nil
}
