package findings

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

var (
	systemObject   = regexp.MustCompile(`^(lib(c|m|mvec|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|gfortran|gomp|omp|mpi|mpich|open-pal)[.-]|ld-|linux-vdso|\[)`)
	systemFunction = regexp.MustCompile(`^(<|_start$|std::|__gnu_cxx::|(runtime|syscall|time|math|os|sync)[./]|internal/|github\.com/waitall/waitall/(mpi\.|internal/))`)
)

// ownPath returns a stack from its root, less the frames that a user can neither read nor change.
// An MPI function stays.
func ownPath(e *experiment.Experiment, stack experiment.StackID) []experiment.Frame {
	path := slices.DeleteFunc(slices.Clone(e.Frames(stack)), func(f experiment.Frame) bool {
		return !f.MPI && (systemObject.MatchString(filepath.Base(f.Object)) || systemFunction.MatchString(f.Function))
	})
	slices.Reverse(path)
	return path
}

const calledFrom = ", called from "

// placeText names the last frame of a path: a function with its line, or an MPI function with its caller.
func placeText(path []experiment.Frame) string {
	if len(path) == 0 {
		return "unidentified code"
	}
	last := path[len(path)-1]
	if last.MPI && len(path) > 1 {
		return last.Function + calledFrom + placeText(path[:len(path)-1])
	}
	return words.Place(last.Function, last.File, last.Line)
}

// bySite adds up the time of stacks by the words that name them.
func (x *examination) bySite(stacks tally[experiment.StackID]) tally[string] {
	sites := tally[string]{}
	for stack, d := range stacks {
		sites[x.site(stack)] += d
	}
	return sites
}

func (x *examination) site(stack experiment.StackID) string {
	return placeText(ownPath(x.Experiment, stack))
}

func timeText(d time.Duration) string { return table.Column{Kind: table.Duration}.Readable(int64(d)) }

func countText(ranks int) string {
	if ranks == 1 {
		return "1 rank"
	}
	return fmt.Sprintf("%d ranks", ranks)
}
