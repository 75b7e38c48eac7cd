package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestUnusualProgramsRunUnchanged(t *testing.T) {
	program := compileSerial(t, "unusual.c")
	for _, name := range []string{"cancel", "vfork", "context"} {
		t.Run(name, func(t *testing.T) { recordSerial(t, program, name) })
	}
}

func TestManyBriefProcessesAreReportedMissing(t *testing.T) {
	dir := t.TempDir()
	run := &recording{path: filepath.Join(dir, "run.er")}
	collect(t, "-o", run.path, "--", compileSerial(t, "unusual.c"), "brief").run(t)
	if warnings := strings.Join(run.open(t).Warnings, "\n"); strings.Count(warnings, "under 10 ms each") != 1 {
		t.Errorf("200 children of 2 ms gave the warnings %q", warnings)
	}
}
