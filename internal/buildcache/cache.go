// Package buildcache compiles C sources into shared libraries, once, and keeps them in a private directory.
package buildcache

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Variable names the cache's directory, in place of the default.
const Variable = "WAITALL_CACHE"

// preloadSeparators split the entries of LD_PRELOAD, which has no way to quote them.
const preloadSeparators = " :"

// Cache is a directory of built libraries. Any number of processes may use it at once.
type Cache struct {
	Directory string // absolute, and fit for LD_PRELOAD
}

// Recipe says how to build one library.
type Recipe struct {
	Name      string            // begins the library's file name
	Files     map[string][]byte // written in the directory where the compiler runs
	Arguments []string          // for the compiler
	// Inputs identifies whatever else the result depends on, and so stands for SlowArguments.
	Inputs string
	// SlowArguments, if not nil, gives further arguments. It is called only when the library must be built.
	SlowArguments func() ([]string, error)
}

// Open returns the user's cache, creating it if need be. Its contents run inside the user's programs,
// so it refuses a directory that somebody else could change.
func Open() (*Cache, error) {
	dir, err := filepath.Abs(directory())
	if err == nil {
		err = makePrivate(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep the collector in %s: %w; name another directory in %s", dir, err, Variable)
	}
	return &Cache{Directory: dir}, nil
}

func directory() string {
	if dir := os.Getenv(Variable); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil && !strings.ContainsAny(dir, preloadSeparators) {
		return filepath.Join(dir, "waitall")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("waitall-%d", os.Geteuid()))
}

func makePrivate(dir string) error {
	if strings.ContainsAny(dir, preloadSeparators) {
		return fmt.Errorf("LD_PRELOAD cannot hold a path with any of %q", preloadSeparators)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// If dir is a symbolic link, whoever owns the link can point it elsewhere.
	for _, stat := range []func(string) (os.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(dir)
		if err != nil {
			return err
		}
		if owner := info.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
			return fmt.Errorf("it belongs to another user (%d)", owner)
		}
		if info.IsDir() && info.Mode()&0o022 != 0 {
			return fmt.Errorf("other users can write to it (mode %o)", info.Mode().Perm())
		}
	}
	return nil
}

// Build returns the path of the recipe's library, compiling it unless that has been done.
func (c *Cache) Build(recipe Recipe) (string, error) {
	path := filepath.Join(c.Directory, recipe.Name+"-"+recipe.key()+".so")
	if exists(path) {
		return path, nil
	}
	lock, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", fmt.Errorf("%w; name a writable directory in %s", err, Variable)
	}
	defer func() { _ = lock.Close() }()
	// The lock only saves work. Where the file system has none, renaming still keeps the result whole.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	if exists(path) {
		return path, nil
	}
	if err := compile(recipe, path); err != nil {
		return "", err
	}
	_ = os.Remove(lock.Name()) // whoever still waits on it finds the library
	return path, nil
}

// key is a hash of everything that the library depends on.
func (r Recipe) key() string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%s %q %q %q\n", runtime.GOARCH, compiler(), r.Arguments, r.Inputs)
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		_, _ = fmt.Fprintf(hash, "%q %d\n", name, len(r.Files[name]))
		hash.Write(r.Files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 // a crash of the machine can leave a renamed file empty
}
