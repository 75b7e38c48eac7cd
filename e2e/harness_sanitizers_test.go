package e2e

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// sanitizing has collect build the collector with AddressSanitizer and UndefinedBehaviorSanitizer.
var sanitizing = os.Getenv("WAITALL_TEST_SANITIZE") != ""

var sanitizerReport = regexp.MustCompile(`(Address|UndefinedBehavior)Sanitizer:|runtime error:`)

// sanitizerVariables go in collect's environment. If gcc has no runtime, it prints the bare name and the build fails.
var sanitizerVariables = sync.OnceValue(func() []string {
	runtime, _ := exec.Command("gcc", "-print-file-name=libasan.so").Output()
	return []string{
		"CC=gcc -g1 -fsanitize=address,undefined -fno-sanitize-recover=all",
		// The runtime must come before the C library, and the programs are built without it.
		"LD_PRELOAD=" + strings.TrimSpace(string(runtime)),
		// MPI libraries and their launchers leak.
		"ASAN_OPTIONS=detect_leaks=0:suppressions='" + filepath.Join(root, "testdata", "asan.supp") + "'",
		"UBSAN_OPTIONS=print_stacktrace=1",
	}
})

// isSanitized finds collect in the environment too, where tests name it for their shell lines.
func (c command) isSanitized() bool {
	return sanitizing && strings.Contains(fmt.Sprint(c.args, c.env), filepath.Join(scratch, "collect"))
}

// A run under the sanitizers proves nothing unless both parts of the collector were built with both.
func TestSanitizersAreBuiltIn(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "sends.c"))
		checkCachedCollectors(t)
	})
}

func checkCachedCollectors(t *testing.T) {
	t.Helper()
	for _, part := range []string{"waitall-preload", "waitall-wrappers"} {
		paths, err := filepath.Glob(filepath.Join(scratch, "cache", part+"*.so"))
		if len(paths) == 0 {
			t.Fatalf("the cache has no %s (%v)", part, err)
		}
		for _, path := range paths {
			for _, check := range []string{"__asan_report_", "__ubsan_handle_"} {
				if got := importsAny(t, path, check); got != sanitizing {
					t.Errorf("%s calls %s*: %v, want %v", path, check, got, sanitizing)
				}
			}
		}
	}
}

func importsAny(t *testing.T, path, prefix string) bool {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.ImportedSymbols()
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return strings.HasPrefix(s.Name, prefix) })
}
