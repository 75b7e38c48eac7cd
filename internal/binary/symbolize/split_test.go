package symbolize

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func resolveAll(t *testing.T, path string, search *Search) ([]Symbol, Debug) {
	t.Helper()
	image := NewImage(recorded(t, path), search)
	symbols, problem := image.Resolve(codeAddresses(t, path))
	check(t, problem)
	detail, _ := image.Detail()
	return symbols, detail.Debug
}

func expectSame(t *testing.T, path string, search *Search, want []Symbol) {
	t.Helper()
	got, debug := resolveAll(t, path, search)
	if debug != WholeDebug || len(got) != len(want) {
		t.Fatalf("debug data %d, %d addresses of %d", debug, len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i].Frames, want[i].Frames) {
			t.Fatalf("got %v\nwant %v", got[i], want[i])
		}
	}
}

// expectNoWrongLine checks that what is left without some debug data is part of the whole.
func expectNoWrongLine(t *testing.T, path string, whole []Symbol) {
	t.Helper()
	got, debug := resolveAll(t, path, nil)
	if debug != PartDebug {
		t.Errorf("debug data %d", debug)
	}
	for i := range got {
		for _, frame := range got[i].Frames {
			if !slices.ContainsFunc(whole[i].Frames, func(f Frame) bool {
				return f.Function == frame.Function && (frame.Line == 0 || frame.Line == f.Line)
			}) {
				t.Fatalf("got %v, which is no part of %v", got[i], whole[i])
			}
		}
	}
}

// compileUnits builds a program of two units that both inline functions, and returns its path and their objects.
func compileUnits(t testing.TB, compiler, flags string) (path string, objects []string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"main", "second"} {
		objects = append(objects, filepath.Join(dir, name+".o"))
		run(t, compiler, append(strings.Fields(flags), "-O2", "-g", "-c", "-DENTRY="+name, "testdata/units.cc", "-o", objects[len(objects)-1])...)
	}
	path = filepath.Join(dir, "app")
	run(t, compiler, append(objects, "-o", path)...)
	return path, objects
}

func inFolder(folder string) *Search {
	return &Search{Places: func(recorded string) []string { return []string{filepath.Join(folder, filepath.Base(recorded))} }}
}

func TestSplitDWARFGivesWhatWholeDWARFDoes(t *testing.T) {
	for _, build := range []struct{ compiler, flags, packer string }{
		{"g++", "-gdwarf-4", "dwp"},
		{"g++", "-gdwarf-5", ""},
		{"g++", "-gdwarf-5 -fdebug-types-section -ffunction-sections", ""},
		{"clang++", "-gdwarf-4", "llvm-dwp"},
		{"clang++", "-gdwarf-5", "llvm-dwp"},
	} {
		t.Run(build.compiler+" "+build.flags, func(t *testing.T) {
			whole, _ := compileUnits(t, build.compiler, build.flags)
			want, _ := resolveAll(t, whole, nil)
			if !slices.ContainsFunc(want, func(s Symbol) bool { return len(s.Frames) > 2 }) {
				t.Fatal("nothing was inlined")
			}
			path, objects := compileUnits(t, build.compiler, build.flags+" -gsplit-dwarf")
			expectSame(t, path, nil, want)
			moved, parts := t.TempDir(), []string{}
			for _, object := range objects {
				part := strings.TrimSuffix(object, ".o") + ".dwo"
				parts = append(parts, filepath.Join(moved, filepath.Base(part)))
				check(t, os.Rename(part, parts[len(parts)-1]))
			}
			expectSame(t, path, inFolder(moved), want)
			// The other unit's file stands for one of another build.
			run(t, "cp", parts[0], strings.TrimSuffix(objects[1], ".o")+".dwo")
			expectNoWrongLine(t, path, want)
			if build.packer != "" {
				run(t, build.packer, append(parts, "-o", path+".dwp")...)
				expectSame(t, path, nil, want)
			}
		})
	}
}

func TestDwzLosesNothing(t *testing.T) {
	for _, flags := range []string{"--relative", "--dwarf-5"} {
		t.Run(flags, func(t *testing.T) {
			path, _ := compileUnits(t, "g++", "")
			want, _ := resolveAll(t, path, nil)
			common, moved := path+".common", t.TempDir()
			run(t, "cp", path, path+"2")
			run(t, "dwz", flags, "-m", common, path, path+"2")
			expectSame(t, path, nil, want)
			run(t, "mv", common, moved)
			expectNoWrongLine(t, path, want)
			expectSame(t, path, inFolder(moved), want)
		})
	}
}

func FuzzSplitDWARF(f *testing.F) {
	path, _ := compileUnits(f, "g++", "-gdwarf-4 -gsplit-dwarf")
	run(f, "dwp", "-e", path)
	addresses := someAddresses(f, path)
	whole := readFile(f, path+".dwp")
	for at := 0; at < len(whole); at += len(whole) / 64 {
		f.Add(uint32(at), []byte{0xff, 0xff, 0xff, 0x7f})
	}
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := slices.Clone(whole)
		copy(data[int(at)%len(data):], patch)
		check(t, os.WriteFile(path+".dwp", data, 0o600))
		if _, problem := resolve(recorded(t, path), addresses); problem != nil {
			t.Errorf("a damaged package cost the symbols too: %v", problem)
		}
	})
}
