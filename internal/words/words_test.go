package words

import "testing"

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
