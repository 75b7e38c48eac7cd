package shell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestScriptsReadAlikeHoweverTheyWereSaved(t *testing.T) {
	lines := []string{
		"\ufeff# a comment", "printmode # # the delimiter", "",
		`filters "FNAME(\"a b\") SOME IN USTACK"  `, `filters RANK == 0 \`, ` && TAG == 1 # why`, "csingle 'f(int, int)' 2 # the second",
	}
	want := []string{
		"s, line 2: #", `s, line 4: FNAME("a b") SOME IN USTACK`, "s, line 6: RANK == 0 && TAG == 1", "s, line 7: f(int, int)|2",
	}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		steps, err := parseScript("s", strings.NewReader(strings.Join(lines, end)))
		var got []string
		for _, step := range steps {
			got = append(got, step.origin+strings.Join(step.args, "|"))
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("with %q: %v\n%s", end, err, diff)
		}
	}
}
