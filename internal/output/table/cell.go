package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/waitall/waitall/internal/base/words"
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
		return words.Bytes(n)
	case kind == Duration:
		return words.Duration(time.Duration(n))
	}
	return humanize.Comma(n)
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
