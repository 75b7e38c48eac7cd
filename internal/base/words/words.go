// Package words spells the things that reports, findings and error messages all mention, so that they agree.
package words

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const mostRanges = 6

// Ranges spells ascending numbers as "0,2-5". Past a few ranges it counts the rest, as in "0,2-5 and 9 more".
func Ranges[T ~int | ~int32](numbers []T) string {
	var ranges []string
	for len(numbers) > 0 {
		if len(ranges) == mostRanges {
			return fmt.Sprintf("%s and %d more", strings.Join(ranges, ","), len(numbers))
		}
		n := 1
		for n < len(numbers) && numbers[n] == numbers[n-1]+1 {
			n++
		}
		text := fmt.Sprint(numbers[0])
		if n > 1 {
			text += fmt.Sprint("-", numbers[n-1])
		}
		ranges, numbers = append(ranges, text), numbers[n:]
	}
	return strings.Join(ranges, ",")
}

// Ranks spells ascending ranks as "rank 3" or "ranks 0,2-5".
func Ranks[T ~int | ~int32](ranks []T) string {
	if len(ranks) == 1 {
		return "rank " + Ranges(ranks)
	}
	return "ranks " + Ranges(ranks)
}

// Place spells a function as "solve (app.c:12)", or by its name alone if line is 0.
func Place(function, file string, line int) string {
	if line <= 0 {
		return function
	}
	return fmt.Sprintf("%s (%s:%d)", function, filepath.Base(file), line)
}

// Shorten cuts a text of more than so many characters, and marks the cut.
func Shorten(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + "…"
	}
	return text
}

// Shell writes words so that a shell reads them back as they are.
func Shell(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
