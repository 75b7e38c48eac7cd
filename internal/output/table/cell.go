package table

import (
	"bytes"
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
	if isPlain(s) {
		return s
	}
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

// isPlain reports whether s is all printable ASCII, as nearly every cell is.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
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

// appendExact appends a numeric cell as programs read it, with no unit, exponent or lost digit.
func (c Column) appendExact(to []byte, cell any) []byte {
	switch v := cell.(type) {
	case int64:
		if c.Kind == Duration {
			return appendSeconds(to, v)
		}
		return strconv.AppendInt(to, v, 10)
	case float64:
		return strconv.AppendFloat(to, v, 'f', -1, 64)
	}
	return to
}

func appendSeconds(to []byte, ns int64) []byte {
	if ns < 0 {
		to, ns = append(to, '-'), -ns
	}
	if to = strconv.AppendInt(to, ns/1e9, 10); ns%1e9 == 0 {
		return to
	}
	point := len(to)
	to = strconv.AppendInt(to, 1e9+ns%1e9, 10) // The point takes the place of the leading 1.
	to[point] = '.'
	return bytes.TrimRight(to, "0")
}
