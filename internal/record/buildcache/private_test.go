package buildcache

import (
	"debug/elf"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, mode os.FileMode) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.Chmod(dir, mode))
	return dir
}

func TestRoutesThatStrangersControlAreRefused(t *testing.T) {
	t.Setenv("CC", "")
	sticky, link := folder(t, 0o777|os.ModeSticky), filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(sticky+"/planted", link))
	check(t, os.Symlink(t.TempDir(), sticky+"/own-link"))
	cases := map[string]string{
		sticky:          "other users can write",
		sticky + "/new": "", sticky + "/own-link": "", folder(t, 0o775) + "/in-a-group": "",
	}
	check(t, os.Mkdir(sticky+"/planted", 0o755)) //nolint:gosec // as a stranger would make it
	check(t, os.Symlink(t.TempDir(), sticky+"/planted-link"))
	if os.Geteuid() == 0 && os.Chown(sticky+"/planted", 1, 1) == nil && os.Lchown(sticky+"/planted-link", 1, 1) == nil {
		for _, dir := range []string{sticky + "/planted/cache", sticky + "/planted-link", sticky + "/planted-link/cache", link + "/cache"} {
			cases[dir] = "another user"
		}
	}
	for dir, want := range cases {
		t.Setenv(Variable, dir)
		if _, err := Open(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}

func expectPrivateLibrary(t *testing.T, cache *Cache, recipe Recipe) string {
	t.Helper()
	path, err := cache.Build(recipe)
	check(t, err)
	file, err := elf.Open(path)
	check(t, err)
	check(t, file.Close())
	for name, want := range map[string]os.FileMode{path: 0o755, cache.Directory: 0o700 | os.ModeDir} {
		if info, err := os.Lstat(name); err != nil || info.Mode()&^os.ModeSetgid != want {
			t.Errorf("%s: got %v, %v, want mode %v", name, info, err, want)
		}
	}
	return path
}

func TestPlantedLibrariesAreRebuilt(t *testing.T) {
	testenv.Program(t, "cc")
	defer syscall.Umask(syscall.Umask(0))
	cache, recipe, elsewhere := newCache(t), recipeFor("int a;"), filepath.Join(t.TempDir(), "elsewhere")
	path := expectPrivateLibrary(t, cache, recipe)
	check(t, os.WriteFile(elsewhere, []byte("planted"), 0o600))
	for _, plant := range []func() error{
		func() error { return os.Symlink(elsewhere, path) },
		func() error { return os.WriteFile(path, []byte("planted"), 0o666) }, //nolint:gosec // the fault under test
		func() error { return os.WriteFile(path, nil, 0o600) },
	} {
		check(t, os.Remove(path))
		check(t, plant())
		expectPrivateLibrary(t, cache, recipe)
	}
}

func TestBuilderKilledWithTheLockHeld(t *testing.T) {
	const childVariable = "BUILDCACHE_TEST_CHILD"
	testenv.Program(t, "cc")
	recipe := recipeFor("int a;")
	if dir := os.Getenv(childVariable); dir != "" {
		// This compiler writes half a library and kills the builder.
		recipe.SlowArguments = func() ([]string, error) {
			return []string{"-wrapper", "/bin/sh,-c,echo half >" + recipe.Name + "-" + recipe.key() + ".so; kill -9 0"}, nil
		}
		_, err := (&Cache{Directory: dir}).Build(recipe)
		t.Skipf("this compiler takes no wrapper: %v", err)
	}
	cache := newCache(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$") //nolint:gosec // this test's own program
	child.Env, child.Stdout = append(os.Environ(), childVariable+"="+cache.Directory), io.Discard
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if child.Run() == nil {
		testenv.Missing(t, "a compiler that can be made to kill its builder")
	}
	left, _ := filepath.Glob(filepath.Join(cache.Directory, scratchPrefix+"*"))
	if len(left) != 1 {
		t.Fatalf("the killed builder left %q", left)
	}
	longAgo := time.Now().Add(-48 * time.Hour)
	check(t, os.Chtimes(left[0], longAgo, longAgo))
	expectPrivateLibrary(t, cache, recipe)
	if entries, _ := os.ReadDir(cache.Directory); len(entries) != 1 {
		t.Errorf("the cache holds %v, want the library alone", entries)
	}
}
