package words

import (
	"fmt"
	"math"
	"time"
)

// Duration words a time that is not negative, as in "1.25 ms".
func Duration(d time.Duration) string { return scaled(int64(d), 1000, "ns", "us", "ms", "s") }

// Bytes words a size that is not negative, as in "1.25 MiB".
func Bytes(n int64) string { return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB") }

// scaled gives n to at least three digits, in the largest unit that it fills.
func scaled(n int64, step float64, units ...string) string {
	v, unit := float64(n), 0
	for ; math.Round(v) >= step && unit < len(units)-1; unit++ {
		v /= step
	}
	decimals := 2
	switch {
	case unit == 0 || v >= 99.95:
		decimals = 0
	case v >= 9.995:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, v, units[unit])
}
