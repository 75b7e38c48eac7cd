package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/internal/record/handoff"
)

// The limits of what can be asked for.
const (
	minInterval = 100 * time.Microsecond
	maxInterval = time.Second
	maxLatency  = time.Hour
	maxRanks    = 1 << 20
)

// value is a flag that parse reads into target.
type value[T any] struct {
	target *T
	parse  func(text string) (T, error)
}

func (v value[T]) String() string { return "" } // the usage text gives the default
func (v value[T]) Type() string   { return "value" }

func (v value[T]) Set(text string) (err error) {
	*v.target, err = v.parse(strings.TrimSpace(text))
	return err
}

func parseRanks(text string) (int, error) {
	ranks, err := strconv.Atoi(text)
	if err != nil || ranks < 1 || ranks > maxRanks {
		return 0, errors.New("want a number of ranks from 1 to " + strconv.Itoa(maxRanks))
	}
	return ranks, nil
}

func parseSwitch(text string) (bool, error) {
	on := strings.EqualFold(text, "on")
	if !on && !strings.EqualFold(text, "off") {
		return false, errors.New("want on or off")
	}
	return on, nil
}

// parseInterval reads -p. As in Sun's collect, a bare number or the suffix m is milliseconds, and u microseconds.
func parseInterval(text string) (time.Duration, error) {
	text = strings.ToLower(text)
	switch text {
	case "on":
		return handoff.DefaultInterval, nil
	case "off", "0":
		return 0, nil
	case "hi", "high":
		return time.Millisecond, nil
	case "lo", "low":
		return 100 * time.Millisecond, nil
	}
	if strings.HasSuffix(text, "m") || strings.HasSuffix(text, "u") {
		text += "s"
	} else if !strings.HasSuffix(text, "s") {
		text += "ms"
	}
	interval, err := time.ParseDuration(text)
	if err != nil || interval < minInterval || interval > maxInterval {
		return 0, errors.New("want on, off, lo, hi, or milliseconds from 0.1 to 1000")
	}
	return interval, nil
}

// allPvars is what --pvars means when it has no names.
const allPvars = "all"

func parsePvarNames(text string) ([]string, error) {
	if strings.EqualFold(text, allPvars) {
		return nil, nil
	}
	names := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(names) == 0 {
		return nil, errors.New("want names with commas between them, or no = for all variables")
	}
	return names, nil
}

// parsePvarInterval reads a time. A bare number is milliseconds, as for -p.
func parsePvarInterval(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "ms"
	}
	return parseLatency(text)
}

func parseLatency(text string) (time.Duration, error) {
	latency, err := notation.ParseDuration(text)
	if err != nil || latency < 0 || latency > maxLatency {
		return 0, errors.New("want a time with its unit, up to 1h, such as 500ns, 2us or 1.5ms")
	}
	return latency, nil
}

// oneOf returns a parser of the given lower-case names, in any letter case.
func oneOf(names ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		name := strings.ToLower(text)
		if !slices.Contains(names, name) {
			return "", errors.New("want " + strings.Join(names, " or "))
		}
		return name, nil
	}
}
