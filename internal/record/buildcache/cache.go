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
	info, err := os.Stat(dir)
	if err == nil {
		err = checkPrivate(info)
	}
	if err != nil {
		return err
	}
	// If dir is a symbolic link, whoever owns the link can point it elsewhere.
	if link, err := os.Lstat(dir); err == nil && owner(link) != os.Geteuid() {
		return checkPrivate(link)
	}
	return checkRoute(dir)
}

func owner(info os.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func checkPrivate(info os.FileInfo) error {
	if owner(info) != os.Geteuid() {
		return fmt.Errorf("it belongs to another user (%d)", owner(info))
	}
	if info.Mode()&0o022 != 0 {
		return fmt.Errorf("other users can write to it (mode %o)", info.Mode().Perm())
	}
	return nil
}

// checkRoute refuses a path through another user's entry in a folder where anybody may create, such
// as /tmp. Other folders on the way are trusted, since clusters have many that a group shares.
func checkRoute(path string) error {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		entry, err := os.Lstat(path)
		if err != nil {
			return err
		}
		folder, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return err
		}
		above, err := os.Stat(folder)
		switch open := err == nil && above.Mode()&0o002 != 0; {
		case err != nil:
			return err
		case open && owner(entry) != os.Geteuid() && owner(entry) != 0 && owner(entry) != owner(above):
			return fmt.Errorf("%s belongs to another user (%d)", path, owner(entry))
		}
		// This ends, since the whole path resolved and so has no cycle of links.
		if target, err := os.Readlink(path); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(folder, target)
			}
			if err := checkRoute(filepath.Clean(target)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Build returns the path of the recipe's library, compiling it unless that has been done.
func (c *Cache) Build(recipe Recipe) (string, error) {
	path := filepath.Join(c.Directory, recipe.Name+"-"+recipe.key()+".so")
	if isBuilt(path) {
		return path, nil
	}
	lock, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return "", fmt.Errorf("%w; name a writable directory in %s", err, Variable)
	}
	defer func() { _ = lock.Close() }()
	// The lock only saves work. Where the file system has none, renaming still keeps the result whole.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	if isBuilt(path) {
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

// isBuilt passes over a library that somebody else could have put there, or could change.
func isBuilt(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && checkPrivate(info) == nil
}
