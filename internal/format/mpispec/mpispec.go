// Package mpispec is the one table of the MPI functions that Waitall records. The collector's
// wrappers are generated from it.
package mpispec

import (
	"slices"
	"strings"
	"sync"
)

// Class groups functions by what they are for.
type Class string

// The classes of function.
const (
	PointToPoint Class = "point-to-point"
	Completion   Class = "completion"
	Probe        Class = "probe"
	Collective   Class = "collective"
	Communicator Class = "communicator"
	OneSided     Class = "one-sided"
	File         Class = "file"
	Lifetime     Class = "lifetime"
)

// Function describes an MPI function and how to record it. The statements are C; they may use the
// parameters, `thread` and, once the library has returned, `error`.
type Function struct {
	Name  string
	Class Class
	// Parameters has the parameters' names, separated by spaces. Each name implies its type.
	Parameters string
	// Large marks a large-count form, whose counts are MPI_Count.
	Large bool
	// Variadic marks a function with further arguments, which libraries ignore.
	Variadic bool
	// Poll marks a function whose unsuccessful calls fold into runs.
	Poll bool
	// Untraced marks a function that is wrapped even when MPI tracing is off.
	Untraced bool
	// Uncounted marks a function that is no recorded call, and is wrapped only for its Accepted, which has no `thread`.
	Uncounted bool
	// ConstVaries marks a function whose pointers are const in some libraries' headers only.
	ConstVaries bool
	// Always runs first, even in a call that is not recorded because it is nested in another.
	Always string
	// Before runs ahead of the library's function.
	Before string
	// Returned runs first once that has returned.
	Returned string
	// Accepted runs if the library returned success, and After whatever it returned.
	Accepted, After string
}

// Functions returns every recorded function, in a fixed order.
var Functions = sync.OnceValue(func() []Function {
	return slices.Concat(lifetime(), pointToPoint(), partitioned(), buffers(), probes(), completions(),
		collectives(), communicators(), dynamicProcesses(), sessions(), oneSided(), files())
})

// Has reports whether the function has a parameter of this name.
func (f Function) Has(parameter string) bool {
	return slices.Contains(strings.Fields(f.Parameters), parameter)
}

// IsBusy reports whether programs make this call so often that its wrapper is worth its own copy of
// the recording code. Each copy lengthens the first build.
func (f Function) IsBusy() bool {
	return slices.Contains([]string{
		"MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv", "MPI_Sendrecv", "MPI_Wait", "MPI_Waitall", "MPI_Test",
	}, f.Name)
}

// in puts functions in a class, and gives them their prefix.
func in(class Class, functions ...Function) []Function {
	for i := range functions {
		functions[i].Class = class
		functions[i].Name = "MPI_" + functions[i].Name
	}
	return functions
}

// withLarge adds MPI 4's large-count form of each function that has a count.
func withLarge(functions ...Function) []Function {
	for _, f := range functions {
		if slices.ContainsFunc(strings.Fields(f.Parameters), growsWhenLarge) {
			f.Name, f.Large = f.Name+"_c", true
			functions = append(functions, f)
		}
	}
	return functions
}

// immediate returns the name of a function's non-blocking form.
func immediate(name string) string { return "I" + strings.ToLower(name[:1]) + name[1:] }
