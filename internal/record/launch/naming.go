package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"go.uber.org/zap"

	"github.com/waitall/waitall/experiment"
)

// destination is where an experiment will go.
type destination struct {
	directory string
	name      string // empty for the next STEM.N.er
	stem      string // empty for "test"
	group     string // the path of the group to add the experiment to, if any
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
	}
	if _, err := os.Stat(d.directory + "/."); err != nil {
		return d, d.unusable(err)
	}
	return d, nil
}

// checkFree fails if the user chose a name that is taken.
func (d destination) checkFree() error {
	path := filepath.Join(d.directory, d.name)
	if _, err := os.Lstat(path); err == nil && d.name != "" {
		return nameTaken(path)
	}
	return nil
}

// claim calls create, which must fail with fs.ErrExist on a path that is taken, and returns the path that
// it accepted. Runs that start together therefore each get a number of their own.
func (d destination) claim(create func(path string) error) (string, error) {
	number := d.highestNumber()
	for {
		number++
		path := filepath.Join(d.directory, d.nameFor(number))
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

// nameFor returns the name that the user chose, or else the default name with a number.
func (d destination) nameFor(number int) string {
	return cmp.Or(d.name, fmt.Sprintf("%s.%d.er", cmp.Or(d.stem, "test"), number))
}

// highestNumber returns the highest N of any test.N.er. Gaps stay unfilled, since erprint takes the
// highest number for the latest run.
func (d destination) highestNumber() int {
	return slices.Max(append(d.numbersInUse(), 0))
}

func (d destination) numbersInUse() []int {
	defaultName := regexp.MustCompile(`^(.*)\.(\d{1,15})\.er$`)
	entries, _ := os.ReadDir(d.directory) // if it cannot be listed, claim counts up from 1
	var numbers []int
	for _, entry := range entries {
		if match := defaultName.FindStringSubmatch(entry.Name()); match != nil && match[1] == cmp.Or(d.stem, "test") {
			number, _ := strconv.Atoi(match[2])
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// open creates the run's experiment, or joins that of the other ranks, and lists it in its group.
func (d destination) open(r *rank, manifest experiment.Manifest, log *zap.SugaredLogger) (path string, err error) {
	create := func(path string) error { return experiment.Create(path, manifest) }
	created := true
	if r == nil {
		path, err = d.claim(create)
	} else {
		path, created, err = r.join(d, create)
	}
	if err == nil && created {
		if err := d.addToGroup(path); err != nil {
			log.Warnf("%s is not in its group: %v", path, err)
		}
	}
	return path, err
}

func (d destination) unusable(err error) error {
	if errors.Is(err, syscall.EFBIG) {
		return withFileLimit(fmt.Errorf("cannot create an experiment: %w", syscall.EFBIG))
	}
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
