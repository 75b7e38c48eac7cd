package main

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/internal/record/handoff"
)

func checkParser[T comparable](t *testing.T, parse func(string) (T, error), good map[string]T, bad ...string) {
	t.Helper()
	for text, want := range good {
		if got, err := parse(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range bad {
		if got, err := parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestValues(t *testing.T) {
	const ms, us = time.Millisecond, time.Microsecond
	checkParser(t, parseInterval, map[string]time.Duration{
		"on": 10 * ms, "OFF": 0, "hi": ms, "lo": 100 * ms, "5": 5 * ms, "0.5": 500 * us, "2m": 2 * ms, "2ms": 2 * ms, "250u": 250 * us, "1s": 1000 * ms,
	}, "", "fast", "-1", "1001", "1u", "NaN")
	checkParser(t, parseLatency, map[string]time.Duration{"0": 0, "2us": 2 * us, "2 µs": 2 * us, "1.5ms": 1500 * us}, "", "5", "-1us", "2h")
	checkParser(t, notation.ParseBandwidth, map[string]float64{
		"10GB/s": 1e10, "12.5 GB": 12.5e9, "1MiB/s": 1 << 20, "100Gbit/s": 12.5e9, "8Gbps": 1e9, "8GBps": 8e9, "1e9": 1e9,
	}, "", "0", "-1", "10Gb/s", "NaN", "Inf", "quick")
	checkParser(t, parseToggle, map[string]handoff.Toggle{
		"USR1": {Signal: syscall.SIGUSR1, Paused: true}, "sigusr2,r": {Signal: syscall.SIGUSR2}, "40": {Signal: 40, Paused: true},
	}, "", "KILL", "PROF", "USR1,x", "65", "NOPE")
	checkParser(t, parseWindow, map[string]handoff.Window{
		"30": {End: 30 * time.Second}, "0.5-2m": {Start: 500 * ms, End: 2 * time.Minute}, "10s-0": {Start: 10 * time.Second},
	}, "", "5-5", "9-3", "-3", "1--2", "soon")
	checkParser(t, parseLimit, map[string]int64{"2": 2 << 20, "0.5": 1 << 19, "Unlimited": 0, "none": 0}, "", "0", "-1", "NaN", "1e30")
	checkParser(t, parseRanks, map[string]int{"1": 1, "010": 10}, "0", "-2", "two", "99999999")
}

func TestDoubleDashesStopsAtTheTarget(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(options).declare(flags)
	checkParser(t, func(line string) (string, error) {
		arguments, err := doubleDashes(flags, strings.Fields(line))
		return strings.Join(arguments, " "), err
	}, map[string]string{
		"-np 4 app -np 2":             "--np 4 app -np 2",
		"-v -o a.er -np=4 -- -np":     "-v -o a.er --np=4 -- -np",
		"-phi -latency 1us app -help": "-phi --latency 1us app -help",
		"-d -np mpirun -np 2":         "-d -np mpirun -np 2",
	}, "-z app", "--bogus app", "--- app")
}
