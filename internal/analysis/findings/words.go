package findings

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

var (
	systemObject   = regexp.MustCompile(`^(lib(c|m|mvec|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|gfortran|gomp|omp|mpi|mpich|open-pal)[.-]|ld-|linux-vdso|\[)`)
	systemFunction = regexp.MustCompile(`^(<|_start$|std::|__gnu_cxx::|(runtime|syscall|time|math|os|sync)[./]|internal/|github\.com/waitall/waitall/(mpi\.|internal/))`)
)

// ownPaths has each stack less the frames that a user can neither read nor change. An MPI function stays.
type ownPaths []*ownFrame

type ownFrame struct {
	*experiment.Frame
	caller *ownFrame
	depth  int
}

// newOwnPaths keeps only the innermost frame of a recursion, and of all that lie very deep.
func newOwnPaths(e *experiment.Experiment) ownPaths {
	const deepest = 100
	paths, isSystem := make(ownPaths, e.StackCount()), map[*experiment.Frame]bool{}
	for stack := experiment.StackID(1); int(stack) < len(paths); stack++ {
		last, leaf := paths[e.Parent(stack)], e.Leaf(stack)
		for i := range slices.Backward(leaf) {
			f := &leaf[i]
			if _, known := isSystem[f]; !known {
				isSystem[f] = experiment.IsPythonLibrary(f.Object) ||
					!f.MPI && !f.Python && (systemObject.MatchString(filepath.Base(f.Object)) || systemFunction.MatchString(f.Function))
			}
			switch {
			case isSystem[f]:
			case last == nil:
				last = &ownFrame{f, nil, 1}
			case !f.MPI && (last.Function == f.Function || last.depth >= deepest):
				last = &ownFrame{f, last.caller, last.depth}
			default:
				last = &ownFrame{f, last, last.depth + 1}
			}
		}
		paths[stack] = last
	}
	return paths
}

// of returns a stack from its root.
func (o ownPaths) of(stack experiment.StackID) (path []*experiment.Frame) {
	if last := o[stack]; last != nil {
		for path = make([]*experiment.Frame, last.depth); last != nil; last = last.caller {
			path[last.depth-1] = last.Frame
		}
	}
	return path
}

const calledFrom = ", called from "

// placeText names the last frame of a path: a function with its line, or an MPI function with its caller.
func placeText(path []*experiment.Frame) string {
	if len(path) == 0 {
		return "unidentified code"
	}
	last := path[len(path)-1]
	if last.MPI && len(path) > 1 {
		return last.Function + calledFrom + placeText(path[:len(path)-1])
	}
	return words.Place(last.Function, last.File, last.Line)
}

// pathText is placeText with the caller, which tells what a small function is doing.
func pathText(path []*experiment.Frame) string {
	if len(path) < 2 {
		return placeText(path)
	}
	return placeText(path) + calledFrom + placeText(path[:len(path)-1])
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
	return placeText(x.own.of(stack))
}

func countText(ranks int) string {
	if ranks == 1 {
		return "1 rank"
	}
	return fmt.Sprintf("%d ranks", ranks)
}
