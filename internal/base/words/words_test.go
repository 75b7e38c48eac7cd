package words

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Ranges([]int{}), ""},
		{Ranges([]int{0, 2, 3, 4, 5}), "0,2-5"},
		{Ranges([]int{0, 2, 4, 6, 8, 10}), "0,2,4,6,8,10"},
		{Ranges([]int{0, 2, 4, 6, 8, 10, 12, 13}), "0,2,4,6,8,10 and 2 more"},
		{Ranks([]int32{3}), "rank 3"},
		{Ranks([]int32{3, 4}), "ranks 3-4"},
		{Place("solve", "/src/app.c", 12), "solve (app.c:12)"},
		{Place("solve", "", 0), "solve"},
		{Shorten("größe", 5), "größe"},
		{Shorten("größe", 3), "grö…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestShellWordsReadBack(t *testing.T) {
	words := []string{"a.er", "", "two words", "it's", "a$HOME;b", "*", "x\ny"}
	got, err := exec.Command("sh", "-c", "printf '%s|' "+Shell(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
