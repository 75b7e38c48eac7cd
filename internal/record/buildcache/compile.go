package buildcache

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const scratchPrefix = ".waitall-build-"

// compiler returns the words of the C compiler's command. It passes over CC=mpicc, which is common on
// clusters, and over a Cray's cc, since they would link in an MPI library of their own choosing.
func compiler() []string {
	words, cray := strings.Fields(os.Getenv("CC")), os.Getenv("CRAYPE_VERSION") != ""
	isMpicc := func(word string) bool {
		name := filepath.Base(word)
		return strings.HasPrefix(name, "mpi") || cray && strings.EqualFold(name, "cc")
	}
	switch {
	case len(words) > 0 && !slices.ContainsFunc(words, isMpicc):
		return words
	case cray:
		return []string{"gcc"}
	}
	return []string{"cc"}
}

// compile builds the recipe's library in a scratch directory, and renames it to path.
func compile(recipe Recipe, path string) error {
	words := compiler()
	program, err := exec.LookPath(words[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return fmt.Errorf("the collector is compiled on first use, but there is no C compiler %q; install one, or name it in CC", words[0])
	}
	arguments := slices.Concat(words[1:], recipe.Arguments)
	if recipe.SlowArguments != nil {
		more, err := recipe.SlowArguments()
		if err != nil {
			return err
		}
		arguments = append(arguments, more...)
	}

	removeAbandoned(filepath.Dir(path))
	scratch, err := os.MkdirTemp(filepath.Dir(path), scratchPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := writeFiles(scratch, recipe.Files); err != nil {
		return err
	}
	built := filepath.Join(scratch, filepath.Base(path))
	command := exec.Command(program, append(arguments, "-o", built)...)
	command.Dir = scratch
	command.Env = append(command.Environ(), "LD_PRELOAD=")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling %s with %s: %w\n%s", recipe.Name, program, err, bytes.TrimSpace(output))
	}
	return publish(built, path)
}

// publish names a library only once it is on the disk, and closed to changes whatever the umask.
func publish(built, path string) error {
	file, err := os.Open(built)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Chmod(0o755), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(built, path)
}

// removeAbandoned removes what killed builds left. A younger folder may be in use on another host.
func removeAbandoned(dir string) {
	const longestBuild = 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > longestBuild {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
