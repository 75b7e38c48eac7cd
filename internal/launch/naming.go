package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// destination is where an experiment will go.
type destination struct {
	directory string
	name      string // empty for the next test.N.er
}

// chooseDestination reads -o and -d, and finds their faults before the collector is built.
func chooseDestination(output, directory string) (destination, error) {
	d := destination{directory: cmp.Or(directory, ".")}
	if output != "" {
		if !filepath.IsAbs(output) {
			output = filepath.Join(directory, output)
		}
		output = filepath.Clean(output)
		d = destination{directory: filepath.Dir(output), name: filepath.Base(output)}
		if !strings.HasSuffix(d.name, ".er") {
			return d, Errorf(StatusUsage, "-o %s: an experiment's name must end in .er", output)
		}
		if _, err := os.Lstat(output); err == nil {
			return d, nameTaken(output)
		}
	}
	if _, err := os.Stat(d.directory + "/."); err != nil {
		return d, d.unusable(err)
	}
	return d, nil
}

// claim calls create, which must fail with fs.ErrExist on a path that is taken, and returns the path that
// it accepted. Runs that start together therefore each get a number of their own.
func (d destination) claim(create func(path string) error) (string, error) {
	number := d.highestNumber()
	for {
		number++
		path := filepath.Join(d.directory, cmp.Or(d.name, fmt.Sprintf("test.%d.er", number)))
		switch err := create(path); {
		case err == nil:
			return path, nil
		case !errors.Is(err, fs.ErrExist):
			return "", d.unusable(err)
		case d.name != "":
			return "", nameTaken(path)
		}
	}
}

var defaultName = regexp.MustCompile(`^test\.(\d{1,15})\.er$`)

// highestNumber returns the highest N of any test.N.er. Gaps stay unfilled, since erprint takes the
// highest number for the latest run.
func (d destination) highestNumber() int {
	entries, _ := os.ReadDir(d.directory) // if it cannot be listed, claim counts up from 1
	highest := 0
	for _, entry := range entries {
		if match := defaultName.FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.Atoi(match[1])
			highest = max(highest, number)
		}
	}
	return highest
}

func (d destination) unusable(err error) error {
	return fmt.Errorf("cannot create an experiment in directory %q: %w; choose another with -d or -o", d.directory, cause(err))
}

func nameTaken(path string) error {
	return fmt.Errorf("%s already exists, and is left as it is; remove it, or choose another name with -o", path)
}

// absolute is filepath.Abs without its trust in $PWD, under which ".." goes astray after a symbolic link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := syscall.Getwd()
	return filepath.Join(here, path), err
}
