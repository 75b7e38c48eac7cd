package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ownDefaults hides any default options that a library could give.
const ownDefaults = `const char *__asan_default_options(void) { return "detect_leaks=0"; }`

func TestSanitizedProgramsStartWhateverAScriptSets(t *testing.T) {
	if sanitizing {
		t.Skip("the collector's own sanitizer would clash")
	}
	defaults := filepath.Join(t.TempDir(), "defaults.c")
	if err := os.WriteFile(defaults, []byte(ownDefaults), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, build := range []string{
		"gcc -fsanitize=address", "gcc -fsanitize=address -static-libasan", "gcc -fsanitize=thread -static-libtsan", "gcc -fsanitize=thread",
		"gcc -fsanitize=leak,undefined",
		"clang -fsanitize=address", "clang -fsanitize=address -shared-libasan", "clang -fsanitize=thread",
	} {
		t.Run(build, func(t *testing.T) {
			words := strings.Fields(build)
			compiler := compilerWith(t, words[0], words[1:]...)
			mpi := *debianOpenMPI
			mpi.env = []string{"OMPI_CC=" + compiler}
			if slices.Contains(words, "-shared-libasan") {
				words = append(words, "-Wl,-rpath,"+strings.TrimSpace(command{args: []string{compiler, "-print-runtime-dir"}}.run(t).stdout))
			}
			site := newLaunchSite(t, &mpi, append(words[1:], "-Wno-unknown-warning-option", defaults)...)
			// Where addresses are very random, a program sometimes lands on the sanitizer's own.
			site.shell(`$COLLECT sh -c 'export ASAN_OPTIONS=verify_asan_link_order=1 LSAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0
				setarch -R $MPIRUN -np 2 $APP'`).run(t)
			site.holds(t, "test.1.er", 1, 2)
		})
	}
}
