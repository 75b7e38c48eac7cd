package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// timeLimit bounds each command. It is for hangs, so it leaves room for a busy machine.
const timeLimit = 4 * time.Minute

var (
	root    string // of the repository
	scratch string // lasts for all tests; holds the commands and the collector's cache
)

func TestMain(m *testing.M) {
	var rootErr, scratchErr error
	root, rootErr = filepath.Abs("..")
	scratch, scratchErr = os.MkdirTemp("", "waitall-e2e-")
	if err := errors.Join(rootErr, scratchErr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// command is a program to run. With no dir, it runs in an empty folder.
type command struct {
	args  []string
	dir   string
	env   []string // added to the harness's environment
	stdin string
}

// result is how a command ended. The status is -1 if a signal killed it.
type result struct {
	stdout, stderr string
	status         int
}

// prepare returns the command unstarted, for tests that talk to it while it runs.
func (c command) prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(),
		"WAITALL_CACHE="+filepath.Join(scratch, "cache"),
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
		"OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none",
		"OMPI_MCA_mpi_yield_when_idle=1",
		// Launchers of Open MPI 4 that share this folder race to make and remove it.
		"OMPI_MCA_orte_tmpdir_base="+scratch)
	if c.isSanitized() {
		cmd.Env = append(cmd.Env, sanitizerVariables()...)
	}
	cmd.Env = append(cmd.Env, c.env...)
	cmd.Stdin = strings.NewReader(c.stdin)
	// A launcher takes its ranks down on SIGTERM, but not on SIGKILL.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = timeLimit / 4 // a launcher's daemon may keep the output open for a while
	return cmd
}

// try runs the command, whatever status it ends with.
func (c command) try(t testing.TB) result {
	t.Helper()
	if c.dir == "" {
		c.dir = t.TempDir()
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := c.prepare(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); ctx.Err() != nil {
		t.Fatalf("%q did not end in %v\n%s%s", c.args, timeLimit, &stdout, &stderr)
	} else if err != nil && !errors.As(err, &exit) {
		t.Fatalf("%q: %v\n%s", c.args, err, &stderr)
	}
	if c.isSanitized() && sanitizerReport.MatchString(stderr.String()) {
		t.Fatalf("a sanitizer objects to %q:\n%s", c.args, &stderr)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run runs the command, which must succeed.
func (c command) run(t testing.TB) result {
	t.Helper()
	r := c.try(t)
	if r.status != 0 {
		t.Fatalf("%q ended with status %d\n%s%s", c.args, r.status, r.stdout, r.stderr)
	}
	return r
}

var buildCommands = sync.OnceValues(func() ([]byte, error) {
	build := command{
		args: []string{"go", "build", "-trimpath", "-o", scratch, "./cmd/collect", "./cmd/erprint"},
		dir:  root, env: []string{"CGO_ENABLED=0"},
	}
	return build.prepare(context.Background()).CombinedOutput()
})

// product returns the path of collect or erprint, built on first use.
func product(t testing.TB, name string) string {
	t.Helper()
	if output, err := buildCommands(); err != nil {
		t.Fatalf("building the commands: %v\n%s", err, output)
	}
	return filepath.Join(scratch, name)
}

func collect(t testing.TB, args ...string) command {
	t.Helper()
	return command{args: append([]string{product(t, "collect")}, args...)}
}

func erprint(t testing.TB, args ...string) command {
	t.Helper()
	return command{args: append([]string{product(t, "erprint")}, args...)}
}

// source returns the path of a name under testdata/programs. An absolute path stays as it is.
func source(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, "testdata", "programs", name)
}

// compileGo builds the Go program in a source folder and returns its path.
func compileGo(t testing.TB, name string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(name))
	command{args: []string{"go", "build", "-o", program, source(name)}, dir: root, env: []string{"CGO_ENABLED=0"}}.run(t)
	return program
}
