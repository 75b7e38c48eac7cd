package e2e

import (
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// release is the tag of the clone from which everything is installed.
const release = "v1.2.3"

// One test makes every kind of installation, so that they share a clone and its builds.
func TestInstall(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	clone, dist := filepath.Join(home, "waitall"), filepath.Join(home, "dist")
	goPath, staged := filepath.Join(home, "go"), filepath.Join(home, "staged files")
	prefix := filepath.Join(staged, "opt", "waitall")
	cloneTree(t, clone)
	installFromURL(t, "file://"+clone, goPath)
	makeIn(t, clone, "install", "dist", "DESTDIR="+staged, "PREFIX=/opt/waitall", "DIST="+dist)
	simulated := buildUsersModule(t, filepath.Join(home, "app"))
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	unpacked := unpack(t, dist)

	t.Run("go install", func(t *testing.T) { checkMainJob(t, goPath, simulated, libraries()[0]) })
	t.Run("archive", func(t *testing.T) {
		checkMainJob(t, unpacked[runtime.GOARCH], simulated, libraries()[len(libraries())-1])
	})
	t.Run("make install equals the archive", func(t *testing.T) {
		command{args: []string{"diff", "-r", prefix, unpacked[runtime.GOARCH]}}.run(t)
		expectText(t, command{args: []string{prefix + "/bin/collect", "-V"}}.run(t).stdout, release)
		expectText(t, readText(t, prefix, "share/doc/waitall/docs/guide/install.md"), "make install")
	})
	t.Run("arm64", func(t *testing.T) { checkArm64Erprint(t, unpacked["arm64"], simulated) })
	t.Run("manual pages", func(t *testing.T) { checkManualPages(t, prefix) })
	t.Run("completions", func(t *testing.T) { checkCompletions(t, prefix) })
	t.Run("uninstall", func(t *testing.T) {
		writeText(t, prefix, "bin/bystander", "")
		makeIn(t, root, "uninstall", "DESTDIR="+staged, "PREFIX=/opt/waitall")
		if left := (command{dir: prefix, args: []string{"find", "-type", "f"}}).run(t).stdout; left != "./bin/bystander\n" {
			t.Errorf("these files are left:\n%s", left)
		}
	})
}

// cloneTree copies the sources as they are now, committed or not, into a tagged repository.
func cloneTree(t *testing.T, clone string) {
	t.Helper()
	for _, name := range []string{"attribution", "cmd", "collector", "docs", "experiment", "internal", "metrics", "mpi"} {
		if err := os.CopyFS(filepath.Join(clone, name), os.DirFS(filepath.Join(root, name))); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{".gitignore", "Makefile", "README.md", "go.mod", "go.sum"} {
		writeText(t, clone, name, readText(t, root, name))
	}
	git := []string{testenv.Program(t, "git"), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Release"}, {"tag", release}} {
		command{dir: clone, args: slices.Concat(git, args), env: []string{"GIT_CONFIG_GLOBAL=/dev/null"}}.run(t)
	}
}

// installFromURL follows the guide's steps with no network: git may only read files, and the
// other modules come from this machine's cache. The release stays out of that cache.
func installFromURL(t *testing.T, url, goPath string) {
	t.Helper()
	guide := readText(t, root, "docs/guide/install.md")
	steps := regexp.MustCompile(`(?m)^    git config .*\n(    .*\n)+`).FindString(guide)
	cache := strings.TrimSpace(command{args: []string{"go", "env", "GOMODCACHE"}}.run(t).stdout)
	command{args: []string{"sh", "-ec", steps}, env: []string{
		"URL=" + url, "GIT_CONFIG_GLOBAL=" + filepath.Join(t.TempDir(), "config"), "GIT_ALLOW_PROTOCOL=file",
		"GOPROXY=file://" + cache + "/cache/download", "GOSUMDB=off", "GOMODCACHE=" + goPath + "/pkg/mod", "GOBIN=" + goPath + "/bin",
		// As in the Makefile, so that the other modules are compiled once for both.
		"CGO_ENABLED=0", "GOFLAGS=-trimpath -modcacherw",
	}}.run(t)
}

func makeIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	// An enclosing make would pass its own variables down.
	command{dir: dir, args: append([]string{testenv.Program(t, "make")}, args...), env: []string{"MAKEFLAGS="}}.run(t)
}

// buildUsersModule builds the halo example as a module of its own, by the README's steps and with no network.
func buildUsersModule(t *testing.T, dir string) string {
	t.Helper()
	steps := regexp.MustCompile(`(?m)^    go mod init .*\n(    .*\n)+`).FindString(readText(t, root, "README.md"))
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "halo"))); err != nil {
		t.Fatal(err)
	}
	command{dir: dir, args: []string{"sh", "-ec", steps}, env: []string{"GOPROXY=off", "GOSUMDB=off"}}.run(t)
	program := filepath.Join(dir, "app")
	var modules []string
	for line := range strings.Lines(command{args: []string{"go", "version", "-m", program}}.run(t).stdout) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "dep" {
			modules = append(modules, words[1])
		}
	}
	if want := []string{"github.com/waitall/waitall", "golang.org/x/sys"}; !slices.Equal(modules, want) {
		t.Errorf("the program links %q, want %q", modules, want)
	}
	return program
}

// unpack checks the archives, and returns the prefix that each architecture's holds.
func unpack(t *testing.T, dist string) map[string]string {
	t.Helper()
	sums := command{dir: dist, args: []string{"sha256sum", "--check", "SHA256SUMS"}}.run(t).stdout
	prefixes := map[string]string{}
	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		name := "waitall-" + release + "-linux-" + architecture
		expectText(t, sums, name+".tar.gz")
		command{dir: dist, args: []string{"tar", "-xf", name + ".tar.gz"}}.run(t)
		prefixes[architecture] = filepath.Join(dist, name)
		for _, program := range []string{"collect", "erprint"} {
			file, err := elf.Open(filepath.Join(dist, name, "bin", program))
			if err != nil {
				t.Fatal(err)
			}
			if isDynamic := file.Section(".dynamic") != nil; isDynamic || file.Machine != machine {
				t.Errorf("%s's %s is for %v; dynamic: %v", name, program, file.Machine, isDynamic)
			}
			_ = file.Close()
		}
	}
	return prefixes
}

// checkMainJob records, reports and compares with the commands under a prefix, starting from an empty cache.
func checkMainJob(t *testing.T, prefix, simulated string, mpi *library) {
	t.Helper()
	dir := t.TempDir()
	run := func(name string, args ...string) string {
		t.Helper()
		env := append([]string{"WAITALL_CACHE=" + filepath.Join(dir, "cache"), "OMP_WAIT_POLICY=passive"}, mpi.env...)
		return command{dir: dir, env: env, args: append([]string{filepath.Join(prefix, "bin", name)}, args...)}.run(t).stdout
	}
	for _, name := range []string{"collect", "erprint"} {
		expectText(t, run(name, "-V"), name+" (Waitall) "+release+"\n")
	}
	run("collect", "--", simulated, "-steps", "20")
	run("collect", "--", simulated, "-steps", "20", "-packed")
	diff := run("erprint", "diff", "-printmode", "csv", "-metrics", "i.mpisend", "test.1.er", "test.2.er")
	byName(t, parseCSV(t, diff)).expect(t, table{total: values{"i.mpisend.base": 2 * haloFields, "i.mpisend.new": 2}}.times(4*20))
	run("erprint", "-html", "report.html")
	expectText(t, readText(t, dir, "report.html"), "<script")

	halo := mpi.compile(t, filepath.Join(root, "examples", "halo-c", "halo.c"))
	run("collect", append([]string{"--"}, mpi.launch(t, 2, halo, "-packed")...)...)
	sends := run("erprint", "-printmode", "csv", "-metrics", "i.mpisend")
	byName(t, parseCSV(t, sends)).expect(t, table{"exchange_packed": values{"i.mpisend": 2 * 2 * 500}})

	calls := func(ranks int, program ...string) table {
		t.Helper()
		run("collect", append([]string{"--"}, debianOpenMPI.launch(t, ranks, program...)...)...)
		return byName(t, parseCSV(t, run("erprint", "-printmode", "csv", "-metrics", "i.mpicalls")))
	}
	// Two thirds of these calls are made by OpenMP's workers.
	calls(1, gccOnLibgomp.compile(t, "constructs.c")).expect(t, table{"first": values{}.calls(15), "second": values{}.calls(30)})
	calls(2, python(t), source("buffers.py")).expect(t, table{"MPI_Send": values{}.calls(3)}.times(2))
	expectText(t, run("erprint", "-metrics", "i.mpisend", "-lines"), `line 11 in "buffers.py"`)
}

func checkArm64Erprint(t *testing.T, prefix, simulated string) {
	t.Helper()
	run := record(t, "--", simulated, "-steps", "2")
	emulated := command{args: []string{
		testenv.Program(t, "qemu-aarch64"), prefix + "/bin/erprint", "-printmode", "csv", "-metrics", "i.mpisend", run.path,
	}}.run(t)
	byName(t, parseCSV(t, emulated.stdout)).expect(t, table{"main.exchangeEach": values{"i.mpisend": 4 * 2 * 2 * haloFields}})
}

func expectText(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is missing from:\n%.2000s", want, text)
	}
}

func readText(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := fs.ReadFile(os.DirFS(dir), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeText(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
