package filter

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

func passes(f *Filter) bool {
	j := &Judge{filter: f, matches: make([][]int64, len(f.patterns)), answers: slices.Repeat([][]bool{{false}}, len(f.stackTests))}
	return j.Keep(&experiment.Stream{Process: &experiment.Process{}, Rank: 2}, &experiment.Event{})
}

func TestTruths(t *testing.T) {
	for _, text := range []string{
		"1+2*3 == 7", "1 || 0 && 0", "8-4-2 == 2", "010 + 0x10 == 24", "7/0 == 0", "1<<1+1 == 4", "~0 == -1",
		"(0 ? 1 : 0 ? 2 : 3) == 3", "rank in 1,2", "(1,5) SOME IN (5,6)", "!((1,5) IN (5,6))",
		"(2,3) ORDERED IN (1,2,3)", "!((1,3) ORDERED IN (1,2,3))", "!(PEER == 0) && !(PEER != 0)",
		"!(0 && RANK IN (0,2))", "RANK IN 1,2 && RANK == 2", "1 && 5,2 SOME IN RANK || 0", "1+1 IN RANK", "1|2 IN 3",
		"RANK IN (0,2) ? 1 : 0", "RANK IN ((0 ? 5 : 2), 7)",
	} {
		if f, err := Parse(text); err != nil || !passes(f) {
			t.Errorf("%s does not hold: %v", text, err)
		}
	}
}

func TestErrorColumns(t *testing.T) {
	for text, column := range map[string]int{"RANK = 1": 6, "RANK ==": 8, "CPU": 1, "(1": 3, `FNAME("[")`: 7, "STACK + 1": 7, strings.Repeat("(", 500): 101} {
		_, err := Parse(text)
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Column != column {
			t.Errorf("%s: got %v, want column %d", text, err, column)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`(FNAME("a.*") SOME IN USTACK) && BYTES % -1 << 2 ? LEAF : !TAG`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Column > len(text)+1 {
				t.Fatalf("%v points outside the text", err)
			}
		} else if negated, err := Parse("!(" + text + ")"); err == nil && passes(negated) == passes(parsed) {
			t.Fatal("the filter agrees with its negation")
		}
	})
}
