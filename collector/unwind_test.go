package collector

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// walks counts how the walks of one kind compared with the true stack.
type walks struct{ whole, cut, wrong int }

func TestWalksAgreeWithTheCallsMade(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the program steps itself with the trap flag of x86-64")
	}
	dir := t.TempDir()
	for name, text := range Preload(nil).Files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(t *testing.T, words ...string) string {
		t.Helper()
		command := exec.Command(words[0], words[1:]...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	programs := must(filepath.Abs("testdata"))
	cc := testenv.Program(t, "cc")
	run(t, cc, "-r", "-O2", "-fPIC", "-D_GNU_SOURCE", "-I.", "-o", "stepper.o", filepath.Join(programs, "stepper.c"),
		"unwind.c", "unwind_blocked.c", "cfi.c", "objects.c", "instruction.c", "lookahead.c", "shape.c")

	const bare = " -fno-asynchronous-unwind-tables -fno-unwind-tables"
	for compiler, builds := range map[string][]string{
		"cc":    {"-O0", "-O2", "-O2 -fno-omit-frame-pointer -fstack-clash-protection -fcf-protection", "-O2" + bare},
		"clang": {"-O2 -fno-omit-frame-pointer", "-O0" + bare, "-Os -fstack-protector-all" + bare},
	} {
		for _, flags := range builds {
			t.Run(compiler+" "+flags, func(t *testing.T) {
				run(t, slices.Concat([]string{testenv.Program(t, compiler)}, strings.Fields(flags),
					[]string{filepath.Join(programs, "planted.c"), "stepper.o", "-rdynamic", "-pthread", "-ldl", "-o", "stepper"})...)
				output := run(t, "./stepper")
				var sampled, blocked walks
				if _, err := fmt.Sscan(output, &sampled.whole, &sampled.cut, &sampled.wrong, &blocked.whole, &blocked.cut, &blocked.wrong); err != nil {
					t.Fatal(output)
				}
				t.Logf("sampled %+v, blocked %+v", sampled, blocked)
				if sampled.wrong > 0 || sampled.whole == 0 || sampled.cut > sampled.whole/100 {
					t.Errorf("sampled: %+v, want nearly all whole", sampled)
				}
				// Without rules, a frame pointer that no callee has saved stays unknown. With them, only the
				// ambiguous frames, of recursions and of calls through pointers, may be cut.
				if blocked.wrong > 0 || !strings.HasSuffix(flags, bare) && blocked.cut > blocked.whole/10 {
					t.Errorf("blocked: %+v", blocked)
				}
			})
		}
	}
}
