package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/waitall/waitall/collector"
	"github.com/waitall/waitall/internal/record/buildcache"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/record/mpilib"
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

// collectorFor is buildCollector, except that a clock profile goes ahead without the wrappers.
func collectorFor(p plan, traceMPI bool, log *zap.SugaredLogger) ([]string, error) {
	variables, err := buildCollector(p.libraries)
	if err == nil || traceMPI || len(p.libraries) == 0 {
		return variables, err
	}
	if p.speaks() {
		log.Warnf("processes will be profiled without their ranks: %v", err)
	}
	variables, err = buildCollector(nil)
	return slices.DeleteFunc(variables, func(v string) bool { return strings.HasPrefix(v, handoff.BuilderVariable+"=") }), err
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
		"LD_PRELOAD=" + preloadList(sanitizerAlias(preload), os.Getenv("LD_PRELOAD")),
		handoff.WrappersVariable + "=" + strings.Join(pairs, ":"),
		handoff.BuilderVariable + "=" + self,
		buildcache.Variable + "=" + cache.Directory,
	}, nil
}

// preloadList puts our library after the user's, and in place of that of an enclosing collect.
// Another tool's wrappers then run first, and reach ours whether they call PMPI_X or the next MPI_X.
func preloadList(ours, inherited string) string {
	var list []string
	for entry := range strings.FieldsFuncSeq(inherited, func(r rune) bool { return r == ' ' || r == ':' }) {
		if !strings.HasPrefix(filepath.Base(entry), preloadName) {
			list = append(list, entry)
		}
	}
	return strings.Join(append(list, ours), ":")
}

// sanitizerAlias returns a name for the preload under which AddressSanitizer lets it come first. The shared
// runtimes of gcc and clang refuse to start unless the first library's name has one of theirs in it. The
// option that lifts the check is lost when a script sets ASAN_OPTIONS, and a default for it when the program has
// its own. The alias is a link, since the static runtimes refuse a mapped file of such a name.
func sanitizerAlias(preload string) string {
	alias := strings.TrimSuffix(preload, ".so") + "-before-libclang_rt.asan.so"
	_ = os.Symlink(filepath.Base(preload), alias) // mostly it is there already
	if target, _ := os.Readlink(alias); target != filepath.Base(preload) {
		return preload
	}
	return alias
}

// ourPreload returns the collector's own entry in the LD_PRELOAD among the variables.
func ourPreload(variables []string) string {
	for _, variable := range variables {
		if list, ok := strings.CutPrefix(variable, "LD_PRELOAD="); ok {
			return list[strings.LastIndex(list, ":")+1:]
		}
	}
	return ""
}

// keepCollector returns a command with the collector added wherever the user has a launcher in it set
// LD_PRELOAD, as in -x LD_PRELOAD=tool.so and -genv LD_PRELOAD tool.so.
func keepCollector(command []string, ours string) []string {
	at := launcherIndex(command)
	if at < 0 {
		return command
	}
	command = slices.Clone(command)
	for i := at + 2; i < len(command); i++ {
		name, value, joined := strings.Cut(command[i], "=")
		option := strings.TrimLeft(filepath.Base(command[i-1]), "-")
		switch {
		case name != "LD_PRELOAD" || !slices.Contains([]string{"x", "env", "genv"}, option):
		case joined:
			command[i] = name + "=" + preloadList(ours, value)
		case option != "x" && i+1 < len(command):
			command[i+1] = preloadList(ours, command[i+1])
		}
	}
	return command
}
