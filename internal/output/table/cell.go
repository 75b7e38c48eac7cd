package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Printable returns s with the characters that could steer a terminal spelled as escapes.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Readable returns a cell as people read it: rounded, and with its unit.
func (c Column) Readable(cell any) string {
	switch v := cell.(type) {
	case string:
		return Printable(v)
	case int64:
		return c.sign(float64(v)) + readableInteger(c.Kind, max(v, -v))
	case float64:
		if c.Kind == Percent {
			return fmt.Sprintf("%s%.1f%%", c.sign(v), math.Abs(v))
		}
		return fmt.Sprintf("%s%.3f", c.sign(v), math.Abs(v))
	}
	return "-"
}

func (c Column) sign(v float64) string {
	switch {
	case v < 0:
		return "-"
	case v > 0 && c.Signed:
		return "+"
	}
	return ""
}

func readableInteger(kind Kind, n int64) string {
	switch {
	case n == 0 || kind == Number:
		return strconv.FormatInt(n, 10)
	case kind == Bytes:
		return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB")
	case kind == Duration:
		return scaled(n, 1000, "ns", "us", "ms", "s")
	}
	return humanize.Comma(n)
}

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

// plain returns a numeric cell as programs read it, with no unit, exponent or lost digit.
func (c Column) plain(cell any) string {
	switch v := cell.(type) {
	case int64:
		if c.Kind == Duration {
			return exactSeconds(v)
		}
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}

func exactSeconds(ns int64) string {
	sign := ""
	if ns < 0 {
		sign, ns = "-", -ns
	}
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%s%d.%09d", sign, ns/1e9, ns%1e9), "0"), ".")
}
