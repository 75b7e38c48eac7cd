package experiment

import (
	"slices"
	"testing"
)

func TestOnlyFunctionsThatNeedAFolderNameIt(t *testing.T) {
	withModules := func(files ...string) *Experiment {
		e := new(Experiment)
		for _, file := range files {
			e.stacks.placed = append(e.stacks.placed, placedFrame{&Frame{Function: "<module>"}, origin{source: file}})
		}
		return e
	}
	base, next := withModules("/slow/app.py", "/lib/a/__init__.py", "/lib/b/__init__.py"), withModules("/fixed/app.py", "/lib/a/__init__.py")
	SpellAlike(base, next)
	var got []string
	for _, placed := range slices.Concat(base.stacks.placed, next.stacks.placed) {
		got = append(got, placed.frame.Qualifier)
	}
	if want := []string{" (app.py)", " (a/__init__.py)", " (b/__init__.py)", " (app.py)", " (a/__init__.py)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
