package filter

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAnswersForStacksAgreeWithWholeStacks(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 0)), ""
	for i := range 200 {
		stack := "main"
		for range random.IntN(8) {
			stack += ">" + []string{"a", "b", "c", "+a", "+b"}[random.IntN(5)]
		}
		text += fmt.Sprintf("0 sample %dms %s\n", i+1, stack)
	}
	e := experimenttest.Open(t, text)
	has := strings.Contains
	for expression, want := range map[string]func(leafFirst string) bool{
		`FNAME("a") IN STACK`:                                 func(s string) bool { return has(s, "a") },
		`FNAME("a|c") IN STACK`:                               func(s string) bool { return has(s, "a") && has(s, "c") },
		`FNAME("a"), FNAME("z") IN STACK`:                     func(string) bool { return false },
		`STACK SOME IN FNAME("b|c")`:                          func(s string) bool { return has(s, "b") || has(s, "c") },
		`FNAME("a"), FNAME("b"), FNAME("a") ORDERED IN STACK`: func(s string) bool { return has(s, "aba") },
		`STACK IN FNAME("main|a")`:                            func(s string) bool { return strings.Trim(s, "a") == "" },
	} {
		f, err := Parse(expression)
		if err != nil {
			t.Fatal(err)
		}
		judge := f.Bind(e, 1)
		for stack := experiment.StackID(1); int(stack) < e.StackCount(); stack++ {
			var names string
			for _, frame := range e.Frames(stack) {
				names += strings.TrimPrefix(frame.Function, "main")
			}
			if got := judge.Keep(nil, &experiment.Event{Stack: stack}); got != want(names) {
				t.Errorf("%s is %v of %q", expression, got, names)
			}
		}
	}
}
