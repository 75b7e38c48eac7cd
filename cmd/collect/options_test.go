package main

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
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
	checkParser(t, parseBandwidth, map[string]float64{
		"10GB/s": 1e10, "12.5 GB": 12.5e9, "1MiB/s": 1 << 20, "100Gbit/s": 12.5e9, "8Gbps": 1e9, "8GBps": 8e9, "1e9": 1e9,
	}, "", "0", "-1", "10Gb/s", "NaN", "Inf", "quick")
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
