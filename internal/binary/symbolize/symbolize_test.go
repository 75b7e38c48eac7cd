package symbolize

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, tool string, arguments ...string) {
	t.Helper()
	if output, err := exec.Command(testenv.Program(t, tool), arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
}

func compile(t testing.TB, compiler, source, flags string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "app")
	if compiler == "gfortran" {
		flags += " -J" + dir
	}
	run(t, compiler, append(strings.Fields(flags), "-o", path, filepath.Join("testdata", source))...)
	return path
}

func recorded(t testing.TB, path string) Object {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return Object{Path: path, Size: info.Size(), ModTime: info.ModTime().UnixNano()}
}

func resolve(object Object, addresses []uint64) ([]Symbol, error) {
	return NewImage(object, nil).Resolve(addresses)
}

func codeAddresses(t testing.TB, path string) (addresses []uint64) {
	t.Helper()
	file, err := openELF(path)
	check(t, err)
	defer file.close()
	for _, section := range file.Sections {
		for i := uint64(0); section.Flags&elf.SHF_EXECINSTR != 0 && i < section.Size; i++ {
			addresses = append(addresses, section.Addr+i)
		}
	}
	return addresses
}

// expectStacks checks that some byte of code resolves to each of the stacks.
func expectStacks(t *testing.T, path string, stacks ...string) {
	t.Helper()
	symbols, problem := resolve(recorded(t, path), codeAddresses(t, path))
	check(t, problem)
	seen := map[string]bool{}
	for _, symbol := range symbols {
		var frames []string
		for _, frame := range symbol.Frames {
			frames = append(frames, fmt.Sprintf("%s:%d", frame.Function, frame.Line))
		}
		seen[strings.Join(frames, " < ")] = true
	}
	for _, stack := range stacks {
		if !seen[stack] {
			t.Errorf("no address resolves to %q; got %v", stack, seen)
		}
	}
}

const inlinedC = "inner:3 < middle:4 < solve_:5"

func TestC(t *testing.T) {
	for _, flags := range []string{"-gdwarf-4 -no-pie", "-gdwarf-5 -gz", "-g -flto"} {
		t.Run(flags, func(t *testing.T) {
			expectStacks(t, compile(t, "gcc", "calls.c", "-O2 "+flags), inlinedC, "main:6")
		})
	}
}

func TestCPlusPlusNamesDoNotDependOnInlining(t *testing.T) {
	functions := []struct {
		name           string
		line, callLine int
	}{
		{"(anonymous namespace)::hidden(long, char const*)", 3, 7},
		{"grid::Cell::Cell(int)", 4, 8},
		{"local(grid::Cell const&, unsigned long)", 5, 8},
		{"main::{lambda(int)#1}::operator()(int) const", 9, 9},
	}
	var inlined, called, bare []string
	for _, f := range functions {
		inlined = append(inlined, fmt.Sprintf("%s:%d < main:%d", f.name, f.line, f.callLine))
		called = append(called, fmt.Sprintf("%s:%d", f.name, f.line))
		bare = append(bare, f.name+":0")
	}
	expectStacks(t, compile(t, "g++", "calls.cc", "-O2 -g -DINLINING=always_inline"), inlined...)
	expectStacks(t, compile(t, "g++", "calls.cc", "-O2 -g -DINLINING=noinline"), called...)
	expectStacks(t, compile(t, "g++", "calls.cc", "-O2 -DINLINING=noinline"), bare...)
}

func TestFortran(t *testing.T) {
	expectStacks(t, compile(t, "gfortran", "calls.f90", "-g -fopenmp"),
		"grid::solve:4", "grid::solve [OpenMP region 0]:6", "grid::solve::inner:10", "relax:15", "heat:19")
	expectStacks(t, compile(t, "gfortran", "calls.f90", "-fopenmp"),
		"grid::solve:0", "grid::solve [OpenMP region 0]:0", "inner:0", "relax:0", "MAIN__:0")
}

func TestStrippedAndSeparateDebugFile(t *testing.T) {
	path := compile(t, "gcc", "calls.c", "-O2 -g -rdynamic -Wl,--build-id=none")
	addresses := codeAddresses(t, path)
	full, _ := resolve(recorded(t, path), addresses)
	run(t, "objcopy", "--only-keep-debug", path, path+".debug")
	run(t, "objcopy", "--strip-all", "--add-gnu-debuglink="+path+".debug", path)
	expectStacks(t, path, inlinedC)

	debug, err := os.ReadFile(path + ".debug")
	check(t, err)
	check(t, os.WriteFile(path+".debug", append(debug, 0), 0o600)) // fails the checksum
	expectStacks(t, path, "mark:0")
	stripped, _ := resolve(recorded(t, path), addresses)
	for i, symbol := range full {
		want := fmt.Sprintf("<static>@%#x (<app>)", symbol.Entry)
		if got := stripped[i].Frames[0].Function; symbol.Frames[len(symbol.Frames)-1].Function == "solve_" && got != want {
			t.Errorf("%#x is %s, want %s", addresses[i], got, want)
		}
	}
}

func TestUnusableFiles(t *testing.T) {
	path := compile(t, "gcc", "calls.c", "-g")
	for reason, object := range map[string]Object{
		"no longer exists":   {Path: path + ".gone"},
		"not a regular file": {Path: t.TempDir()},
		"not in ELF format":  recorded(t, "testdata/calls.c"),
		"build ID differs":   {Path: path, BuildID: []byte{1, 2}},
		"modification time":  {Path: path, Size: recorded(t, path).Size},
	} {
		symbols, problem := resolve(object, []uint64{0x1150})
		want := "<static>@0x1150 (<" + filepath.Base(object.Path) + ">)"
		if problem == nil || !strings.Contains(problem.Error(), reason) || symbols[0].Frames[0].Function != want {
			t.Errorf("%s: got %v, %v", reason, symbols, problem)
		}
	}
	if symbols, problem := resolve(Object{Path: "[vdso]"}, []uint64{1}); problem != nil || symbols[0].Frames[0].Function != "<vdso>" {
		t.Errorf("vdso: got %v, %v", symbols, problem)
	}
}

func TestSplitFunctionIsNotItsOwnCaller(t *testing.T) {
	path := compile(t, "gcc", "split.c", "-O2 -g")
	expectStacks(t, path, "report:5", "puts@plt:0")
	symbols, _ := resolve(recorded(t, path), codeAddresses(t, path))
	for _, symbol := range symbols {
		if f := symbol.Frames; len(f) > 1 && f[0].Function == f[1].Function {
			t.Fatalf("doubled frame: %v", f)
		}
	}
}

func FuzzResolve(f *testing.F) {
	seed := compile(f, "g++", "calls.cc", "-O2 -g -DINLINING=always_inline")
	addresses := codeAddresses(f, seed)
	data, err := os.ReadFile(seed)
	check(f, err)
	f.Add(data)
	f.Add(data[:len(data)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "app")
		check(t, os.WriteFile(path, data, 0o600))
		symbols, _ := resolve(recorded(t, path), addresses)
		for i := range addresses {
			if len(symbols[i].Frames) == 0 || symbols[i].Frames[0].Function == "" {
				t.Fatalf("%#x has no name", addresses[i])
			}
		}
	})
}
