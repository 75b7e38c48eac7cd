// Package notation reads names, times and rates as users write them. It is apart from package words,
// which simulated programs link, so that they gain none of its dependencies.
package notation

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
)

// Nearest returns the name that a word may be a misspelling of, or "".
func Nearest(word string, names []string) (nearest string) {
	const longestTypo = 64
	word = word[:min(len(word), longestTypo)]
	least := len(word)/2 + 1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, name)
		if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(name)))) {
			distance = 1 // Two letters have changed places.
		}
		if distance < least {
			least, nearest = distance, name
		}
	}
	return nearest
}

// withUnit proposes a number with the right spelling of its unit, or else gives examples.
func withUnit(text, wanted, examples string, units ...string) error {
	unit := strings.TrimLeft(text, "+-.0123456789")
	number := strings.TrimSuffix(text, unit)
	near := Nearest(unit, units)
	if at := slices.IndexFunc(units, func(right string) bool { return strings.HasPrefix(unit, right) }); at >= 0 {
		near = units[at]
	}
	if number == "" || near == "" || near == unit {
		return errors.New("want " + wanted + ", such as " + examples)
	}
	return errors.New("want " + wanted + "; did you mean " + number + near + "?")
}

// ParseDuration reads a time with its unit, in any letter case.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	length, err := time.ParseDuration(strings.ToLower(text))
	if err != nil {
		return 0, withUnit(text, "a time with its unit", "500ns, 2us or 1.5ms", "us", "ms", "ns", "s")
	}
	return length, nil
}

// Bandwidth words bytes a second, as in "12.5 GB/s".
func Bandwidth(rate float64) string { return humanize.SIWithDigits(rate, 2, "B/s") }

// ParseBandwidth returns bytes a second. Networks are quoted in bits as often as in bytes, so the one
// spelling that could mean either, a lone small b, is refused.
func ParseBandwidth(text string) (float64, error) {
	size := strings.TrimSuffix(strings.TrimSuffix(text, "/s"), "/S")
	bitsPerUnit := 8.0
	for _, bits := range []string{"bps", "bits", "bit"} {
		if prefix, ok := strings.CutSuffix(size, bits); ok {
			size, bitsPerUnit = prefix, 1
			break
		}
	}
	size = strings.TrimSuffix(size, "ps")
	if strings.HasSuffix(size, "b") {
		return 0, errors.New("write B for bytes or bit for bits, as in 10GB/s or 100Gbit/s")
	}
	units, err := strconv.ParseFloat(size, 64)
	if err != nil {
		var whole uint64
		whole, err = humanize.ParseBytes(size)
		units = float64(whole)
	}
	bandwidth := units * bitsPerUnit / 8
	if err != nil || math.IsNaN(bandwidth) || bandwidth < 1 || bandwidth > 1e18 {
		return 0, withUnit(text, "a rate from 1B/s to 1EB/s", "10GB/s, 500MiB/s or 100Gbit/s", "GB/s", "MB/s", "kB/s", "Gbit/s", "Mbit/s")
	}
	return bandwidth, nil
}
