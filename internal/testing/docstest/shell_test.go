package docstest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// bin is the folder for the programs that the pages run.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "waitall-docs-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	m.Run()
}

var buildPrograms = sync.OnceValue(func() error {
	_, err := goTool("build", "-o", bin+"/", "./cmd/collect", "./cmd/erprint", "./examples/stencil", "./examples/halo", "./examples/workers", "./examples/ring")
	return err
})

func goTool(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Dir, command.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("go %s: %s", strings.Join(args, " "), exit.Stderr)
	}
	return string(output), err
}

// runLine runs a line of shell in dir, which is also its home and first on its PATH, and returns
// both of its outputs and its status.
func runLine(t *testing.T, dir, line string) (output string, status int) {
	t.Helper()
	if err := buildPrograms(); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-o", "pipefail", "-c", line)
	command.Dir = dir
	command.Env = []string{"HOME=" + dir, "PATH=" + strings.Join([]string{dir, bin, os.Getenv("PATH")}, ":")}
	text, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), command.ProcessState.ExitCode()
}

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}
