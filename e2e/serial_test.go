package e2e

import (
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestASerialProfileAgreesWithTheProgramsOwnTimers(t *testing.T) {
	program := filepath.Join(t.TempDir(), "self_timed")
	command{args: []string{testenv.Program(t, "gcc"), "-O2", "-g", "-Wall", "-Wextra", "-Werror", source("self_timed.c"), "-o", program}}.run(t)
	record(t, "--", program).expectParts(t, "long_part", "short_part")
}
