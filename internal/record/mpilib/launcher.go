package mpilib

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// LaunchCommand returns the start of a command that runs a program as so many ranks, whatever the number of
// cores. It uses the launcher installed with this library: another would start each rank as a job of its own.
func (l *Library) LaunchCommand(ranks int) ([]string, error) {
	for _, name := range []string{l.debianName("mpiexec"), "mpiexec.hydra", "mpiexec", "mpirun"} {
		launcher, err := exec.LookPath(filepath.Join(l.programDirectory(), name))
		if err != nil || isHydra(launcher) == l.isOpenMPI() {
			continue
		}
		command := []string{launcher, "-n", strconv.Itoa(ranks)}
		if l.isOpenMPI() {
			command = append(command, "--oversubscribe")
		}
		return command, nil
	}
	return nil, fmt.Errorf("found no launcher for %s in %s", l.Path, l.programDirectory())
}

// OfLauncher returns the library installed with an mpirun or mpiexec, or nil unless there is exactly one.
func OfLauncher(launcher string) *Library {
	launcher, err := realPath(launcher)
	if err != nil {
		return nil
	}
	prefix := filepath.Join(launcher, "..", "..")
	directories, _ := filepath.Glob(filepath.Join(prefix, "lib", "*-linux-*")) // a prefix that is no valid pattern has none
	directories = append(directories, filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64"))

	var found *Library
	for _, dir := range directories {
		// The sonames of Open MPI since 3.0, of MPICH's family since 3.1, and of MVAPICH 4.
		names := []string{"libmpi.so.40"}
		if isHydra(launcher) {
			names = []string{"libmpi.so.12", "libmpich.so.12", "libmpi.so.0"}
		}
		for _, name := range names {
			library, err := Open(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			if found != nil && found.Path != library.Path {
				return nil
			}
			found = library
		}
	}
	return found
}

// isHydra reports whether a launcher is that of MPICH's family.
func isHydra(launcher string) bool {
	path, err := realPath(launcher)
	return err == nil && strings.Contains(filepath.Base(path), "hydra")
}
