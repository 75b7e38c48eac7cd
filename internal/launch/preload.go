package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/waitall/waitall/collector"
	"github.com/waitall/waitall/internal/buildcache"
	"github.com/waitall/waitall/internal/handoff"
	"github.com/waitall/waitall/internal/mpilib"
)

// The names of the collector's two stages in the cache.
const (
	preloadName  = "waitall-preload"
	wrappersName = "waitall-wrappers"
)

// BuildWrappers returns the path of the wrappers for the MPI library at path, building them if need be.
// The preload asks for it when a process turns out to load a library that collect did not foresee.
func BuildWrappers(path string) (string, error) {
	library, err := mpilib.Open(path)
	if err != nil {
		return "", err
	}
	cache, err := buildcache.Open()
	if err != nil {
		return "", err
	}
	return cache.Build(wrappersRecipe(library))
}

func wrappersRecipe(library *mpilib.Library) buildcache.Recipe {
	source := collector.Wrappers(library.Exports)
	return buildcache.Recipe{
		Name:          wrappersName,
		Files:         source.Files,
		Arguments:     slices.Concat(source.Arguments, []string{"-Wl,--no-as-needed", library.Path}),
		Inputs:        library.Identity + " " + os.Getenv(mpilib.MpiccVariable),
		SlowArguments: library.IncludeFlags,
	}
}

func preloadRecipe(libraries []*mpilib.Library) buildcache.Recipe {
	var exports func(string) bool
	if len(libraries) == 1 {
		exports = libraries[0].Exports
	}
	source := collector.Preload(exports)
	return buildcache.Recipe{Name: preloadName, Files: source.Files, Arguments: source.Arguments}
}

// buildCollector builds the preload and each library's wrappers, and returns the variables that load them.
func buildCollector(libraries []*mpilib.Library) ([]string, error) {
	cache, err := buildcache.Open()
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding collect's own file: %w", err)
	}

	var group errgroup.Group
	var preload string
	group.Go(func() (err error) {
		preload, err = cache.Build(preloadRecipe(libraries))
		return err
	})
	wrappers := make([]string, len(libraries))
	for i, library := range libraries {
		group.Go(func() (err error) {
			wrappers[i], err = cache.Build(wrappersRecipe(library))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var pairs []string
	for i, library := range libraries {
		if !strings.Contains(library.Path, ":") { // the builder will serve such a one
			pairs = append(pairs, library.Path, wrappers[i])
		}
	}
	return []string{
		"LD_PRELOAD=" + preloadList(preload, os.Getenv("LD_PRELOAD")),
		handoff.WrappersVariable + "=" + strings.Join(pairs, ":"),
		handoff.BuilderVariable + "=" + self,
		buildcache.Variable + "=" + cache.Directory,
	}, nil
}

// preloadList puts our library before the user's, and in place of that of an enclosing collect.
func preloadList(ours, inherited string) string {
	list := []string{ours}
	for entry := range strings.FieldsFuncSeq(inherited, func(r rune) bool { return r == ' ' || r == ':' }) {
		if !strings.HasPrefix(filepath.Base(entry), preloadName) {
			list = append(list, entry)
		}
	}
	return strings.Join(list, ":")
}
