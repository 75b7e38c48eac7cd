package buildcache

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func newCache(t *testing.T) *Cache {
	t.Helper()
	t.Setenv("CC", "")
	t.Setenv(Variable, filepath.Join(t.TempDir(), "cache"))
	cache, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func recipeFor(code string) Recipe {
	return Recipe{Name: "one", Files: map[string][]byte{"src/a.c": []byte(code)}, Arguments: []string{"-shared", "-fPIC", "src/a.c"}}
}

func TestManyBuildersCompileOnce(t *testing.T) {
	testenv.Program(t, "cc")
	cache := newCache(t)
	var compilations atomic.Int32
	recipe := recipeFor("int answer = ANSWER;")
	recipe.SlowArguments = func() ([]string, error) {
		compilations.Add(1)
		return []string{"-DANSWER=42"}, nil
	}
	var group sync.WaitGroup
	for range 100 {
		group.Go(func() {
			path, err := cache.Build(recipe)
			if err != nil {
				t.Error(err)
			} else if file, err := elf.Open(path); err != nil || file.Close() != nil {
				t.Errorf("%s is not whole: %v", path, err)
			}
		})
	}
	group.Wait()
	if entries, _ := filepath.Glob(filepath.Join(cache.Directory, "*.so")); compilations.Load() != 1 || len(entries) != 1 {
		t.Errorf("%d compilations left %q, want one library", compilations.Load(), entries)
	}
}

func TestKeyFollowsEveryInput(t *testing.T) {
	t.Setenv("CC", "")
	arguments, inputs := recipeFor("a"), recipeFor("a")
	arguments.Arguments = append(arguments.Arguments, "-O2")
	inputs.Inputs = "another library"
	keys := map[string]bool{recipeFor("a").key(): true, recipeFor("b").key(): true, arguments.key(): true, inputs.key(): true}
	t.Setenv("CC", "clang")
	keys[recipeFor("a").key()] = true
	t.Setenv("CC", "/opt/bin/mpicc")
	keys[recipeFor("a").key()] = true // the same as with no CC
	if len(keys) != 5 {
		t.Errorf("got %d distinct keys, want 5", len(keys))
	}
}

func TestFailureShowsTheCompilersOutput(t *testing.T) {
	testenv.Program(t, "cc")
	cache := newCache(t)
	for range 2 { // a failure is not cached as a success
		if _, err := cache.Build(recipeFor("#error out of cheese")); err == nil || !strings.Contains(err.Error(), "out of cheese") {
			t.Errorf("got %v", err)
		}
	}
}

func TestMissingCompiler(t *testing.T) {
	cache := newCache(t)
	t.Setenv("CC", "absent-cc -O1")
	if _, err := cache.Build(recipeFor("")); err == nil || !strings.Contains(err.Error(), `no C compiler "absent-cc"`) {
		t.Errorf("got %v", err)
	}
}

func TestUnfitDirectoriesAreRefused(t *testing.T) {
	shared := t.TempDir()
	if err := os.Chmod(shared, 0o775); err != nil {
		t.Fatal(err)
	}
	cases := map[string]string{shared: "other users can write", filepath.Join(t.TempDir(), "a b"): "LD_PRELOAD"}
	if theirs := t.TempDir(); os.Geteuid() == 0 && os.Chown(theirs, 1, 1) == nil {
		cases[theirs] = "another user"
	}
	for dir, want := range cases {
		t.Setenv(Variable, dir)
		if _, err := Open(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}

func TestHomeWithASpaceStillHasACache(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv(Variable, "")
	t.Setenv("XDG_CACHE_HOME", filepath.Join(temporary, "my home"))
	t.Setenv("TMPDIR", temporary)
	cache, err := Open()
	if err != nil || filepath.Dir(cache.Directory) != temporary {
		t.Errorf("got %v, %v", cache, err)
	}
}
