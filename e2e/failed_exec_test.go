package e2e

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAFailedExecIsNoEnd(t *testing.T) {
	program := compileSerial(t, "unusual.c")
	e := recordSerial(t, "sh", "-c", `"$0" exec; test $? = 137`, program).open(t)
	found := 0
	for _, process := range slices.Concat(e.Processes, e.Others) {
		for _, p := range append(slices.Clone(process.Children), process) {
			if filepath.Base(p.Program) != filepath.Base(program) {
				continue
			}
			found++
			if p.Exited {
				t.Error("a process that was killed is said to have ended in order")
			}
		}
	}
	if found != 1 {
		t.Errorf("the program has %d logs", found)
	}
}
