package profile

import "testing"

func TestANameMayLackItsScopes(t *testing.T) {
	for _, c := range []struct {
		full, name string
		want       bool
	}{
		{"void grid::solve<int>(double) const", "solve", true},
		{"main.relax", "relax", true},
		{"example.com/app/mesh.(*Grid).relax", "relax", true},
		{"main.overrelax", "relax", false},
		{"main.relax.func1", "relax", false},
	} {
		if got := shortens(c.full, c.name); got != c.want {
			t.Errorf("shortens(%q, %q) = %v", c.full, c.name, got)
		}
	}
}
