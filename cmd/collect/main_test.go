package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// tools holds collect, a stripped stand-in for a simulated program, and the cache.
var tools string

func TestMain(m *testing.M) {
	var err error
	if tools, err = os.MkdirTemp("", "collect-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(tools) }()
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", tools, ".", "./testdata/simulated")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// collect returns a shell command that runs in dir, with the tools in its path and no terminal.
func collect(t *testing.T, dir, line string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = dir
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = 30 * time.Second
	command.Env = append(os.Environ(), "PATH="+tools+":"+os.Getenv("PATH"), "WAITALL_CACHE="+tools+"/cache",
		"OMPI_MCA_orte_tmpdir_base="+tools, // launchers that share this folder race to make and remove it
		"MPIEXEC_TIMEOUT=120", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	return command
}

// expect runs a line, checks its status and output, and returns what it wrote to standard error.
func expect(t *testing.T, dir, line string, status int, stdout string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := collect(t, dir, line)
	command.Stderr = &stderr
	output, _ := command.Output()
	if got := command.ProcessState.ExitCode(); got != status || string(output) != stdout {
		t.Errorf("%s: got status %d and output %q, want %d and %q\n%s", line, got, output, status, stdout, &stderr)
	}
	return stderr.String()
}

// refused checks that a line gets one line of explanation, and leaves dir as it was.
func refused(t *testing.T, dir, line string, status int, message string) {
	t.Helper()
	before, _ := filepath.Glob(dir + "/*")
	stderr := expect(t, dir, line, status, "")
	if !strings.HasPrefix(stderr, "collect: ") || !strings.Contains(stderr, message) || strings.Count(stderr, "\n") != 1 {
		t.Errorf("%s: got %q, want one line with %q", line, stderr, message)
	}
	if after, _ := filepath.Glob(dir + "/*"); len(after) != len(before) {
		t.Errorf("%s: left %q", line, after)
	}
}

func TestBadInput(t *testing.T) {
	dir := t.TempDir()
	expect(t, dir, `echo kept >taken.er; echo text >plain; echo text >mpirun; chmod +x mpirun`, 0, "")
	for _, c := range []struct {
		line    string
		status  int
		message string
	}{
		{"collect", 2, "no target"},
		{"collect -z simulated", 2, "unknown option -z"},
		{"collect -H on simulated", 2, "-H (heap tracing)"},
		{"collect -h cycles simulated", 2, "-h (hardware counters)"},
		{"collect -M LAM simulated", 2, "OMPT"},
		{"collect -g runs simulated", 2, "must end in .erg"},
		{"collect -y USR1 simulated", 2, "-y is not available"},
		{"collect -t 5 simulated", 2, "-t is not available"},
		{"collect -np 0 simulated", 2, "number of ranks"},
		{"collect -p off -m off simulated", 2, "nothing to record"},
		{"collect -o run simulated", 2, "must end in .er"},
		{"collect -np 2 sh", 2, "collect -- mpirun -np 2 sh"},
		{"collect -np 2 ./mpirun sh", 2, "starts the ranks itself"},
		{"collect ./mpirun -np 2 simulated", 2, "takes no launcher"},
		{"collect -o taken.er simulated", 125, "already exists"},
		{"collect -d absent simulated", 125, "no such file or directory"},
		{"collect -d plain simulated", 125, "not a directory"},
		{"collect -d /proc simulated", 125, "cannot create an experiment"},
		{"collect collect", 125, "statically linked"},
		{"collect ./mpirun -np 2 collect", 125, "statically linked"},
		{"CC=absent-cc collect sh", 125, "no C compiler"},
		{"collect ./plain", 126, "not executable"},
		{"collect ./mpirun -np 2 ./plain", 126, "not executable"},
		{"collect /", 126, "is a directory"},
		{"collect ./absent", 127, "no such file"},
		{"collect ./mpirun -np 2 ./absent", 127, "no such file"},
		{"collect ./mpirun -np 2 absent", 127, "collect: absent: command not found"},
		{"collect plain", 127, "write ./plain"},
	} {
		refused(t, dir, c.line, c.status, c.message)
	}
	expect(t, dir, "cat taken.er", 0, "kept\n")
}

func TestSimulatedProgramNeedsNoCompiler(t *testing.T) {
	dir := t.TempDir()
	expect(t, dir, "CC=absent-cc collect simulated", 0, "test.1.er 4 10ms true 1µs 1e+10\n")
	stderr := expect(t, dir, "CC=absent-cc collect -np 7 -p hi -m off --latency 0 --bandwidth 1kB/s -- simulated",
		0, "test.2.er 7 1ms false 0s 1000\n")
	if !strings.HasSuffix(stderr, "erprint test.2.er\n") {
		t.Errorf("collect ended with %q", stderr)
	}
}

func TestTargetKeepsItsInputOutputAndStatus(t *testing.T) {
	testenv.Program(t, "cc")
	dir := t.TempDir()
	expect(t, dir, `echo in | collect sh -c 'cat; echo "$1"; exit 3' sh -np`, 3, "in\n-np\n")
	expect(t, dir, `collect sh -c 'kill -KILL $$'`, 128+9, "")
	expect(t, dir, `collect sh -c 'echo third >&3' 3>&1`, 0, "third\n")
	expect(t, dir, `trap '' HUP; collect sh -c 'kill -HUP $$; echo alive'`, 0, "alive\n")
	expect(t, dir, `LD_PRELOAD=libm.so.6 collect sh -c 'echo ${LD_PRELOAD%:*}'`, 0, "libm.so.6\n")

	expect(t, dir, `echo '#!/absent' >orphan; chmod +x orphan`, 0, "")
	refused(t, dir, "collect ./orphan", 127, "interpreter")
}

func TestSignalsReachTheTarget(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		var stderr bytes.Buffer
		command := collect(t, t.TempDir(), "exec collect simulated wait")
		command.Stderr = &stderr
		stdout, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err == nil {
			_, err = bufio.NewReader(stdout).ReadString('\n')
		}
		if err == nil {
			err = command.Process.Signal(signal)
		}
		if err != nil {
			t.Fatal(err)
		}
		_ = command.Wait()
		if got := command.ProcessState.ExitCode(); got != 128+int(signal) || !strings.Contains(stderr.String(), "recorded test.1.er") {
			t.Errorf("%v: got status %d\n%s", signal, got, &stderr)
		}
	}
}

func TestRealMPI(t *testing.T) {
	source, err := filepath.Abs("testdata/size.c")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"openmpi", "mpich"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			expect(t, dir, fmt.Sprintf("%s -o app '%s'", testenv.Program(t, "mpicc."+name), source), 0, "")
			expect(t, dir, "collect -np 3 ./app", 0, "3\n")
			expect(t, dir, "collect -- mpirun."+name+" -np 1 ./app", 0, "1\n")
			refused(t, dir, "WAITALL_MPICC=absent-mpicc collect mpirun."+name+" -np 1 ./app", 125, "mpicc")
			refused(t, dir, "collect --latency 1us ./app", 2, "real MPI")
			refused(t, dir, "collect --allreduce ring ./app", 2, "real MPI")
		})
	}
}
