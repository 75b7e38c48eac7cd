package main

import (
	"context"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	timeLimit    = 5 * time.Minute
	recordedName = "run.er"
)

// session is what a benchmark works with.
type session struct {
	bin, scratch string
	rounds       int
	roundsGiven  bool
}

// preferRounds sets the number of rounds, unless the user has.
func (s *session) preferRounds(rounds int) {
	if !s.roundsGiven {
		s.rounds = rounds
	}
}

// product returns the path of collect or erprint.
func (s *session) product(name string) string { return filepath.Join(s.bin, name) }

// cache returns the folder in which the collector is built.
func (s *session) cache() string { return filepath.Join(s.scratch, "cache") }

// recorded returns a command that records the given one, as recordedName in its folder.
func (s *session) recorded(command []string) []string {
	return append([]string{s.product("collect"), "-o", recordedName, "--"}, command...)
}

// output runs a command in a folder and returns its standard output.
func (s *session) output(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "WAITALL_CACHE="+s.cache(),
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout), nil
}

// compile builds a C file for Open MPI, or a folder of Go, and returns the program's path.
func (s *session) compile(source string) (string, error) {
	if filepath.Ext(source) != ".c" {
		program := filepath.Join(s.scratch, filepath.Base(source)+"-go")
		_, err := s.output(".", "go", "build", "-o", program, "./"+source)
		return program, err
	}
	program := filepath.Join(s.scratch, strings.TrimSuffix(filepath.Base(source), ".c"))
	_, err := s.output(".", "mpicc.openmpi", "-O2", "-g", "-Wall", "-Wextra", "-pthread", source, "-o", program)
	return program, err
}

// total returns the <Total> of one metric of an experiment.
func (s *session) total(experiment, metric string) (float64, error) {
	text, err := s.output(".", s.product("erprint"), "-printmode", "csv", "-metrics", metric, "-functions", experiment)
	if err != nil {
		return 0, err
	}
	return find(text, `(\S+),<Total>`)
}

// find returns the number that the pattern's group matches, at the start of a line.
func find(text, pattern string) (float64, error) {
	match := regexp.MustCompile("(?m)^" + pattern).FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("no line like %s in %q", pattern, text)
	}
	return strconv.ParseFloat(match[1], 64)
}

// treeBytes sums the sizes of the files under a folder.
func treeBytes(dir string) (bytes float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	})
	return bytes, err
}
