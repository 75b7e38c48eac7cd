package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

const withTailCalls = "-foptimize-sibling-calls"

// callStacks returns the stacks of a function's calls in order, from main on, with their lines.
func (r *recording) callStacks(t *testing.T, function string, commands ...string) (stacks []string) {
	t.Helper()
	for line := range strings.Lines(r.report(t, append(commands, "-events")...)) {
		stack, _, found := strings.Cut(line, ">"+function)
		if _, stack, _ = strings.Cut(stack, ">main@"); found && strings.Contains(line, " call ") {
			stacks = append(stacks, "main@"+strings.ReplaceAll(stack, source("tail")+"/", ""))
		}
	}
	return stacks
}

// compileRoutes builds tail/main.c with its library.
func compileRoutes(t *testing.T, mpi *library, flags ...string) (program, shared string) {
	t.Helper()
	shared = mpi.compile(t, "tail/library.c", slices.Concat(flags, []string{"-shared", "-fPIC"})...)
	return mpi.compile(t, "tail/main.c", slices.Concat(flags, []string{source("tail/other.c"), shared})...), shared
}

// routes are the stacks of tail/main.c. The last three keep only what is certain.
var routes = []string{
	"main@main.c:46>direct@main.c:8",
	"main@main.c:47>chain@main.c:11>\"second (main.c)\"@main.c:10>third@main.c:9",
	"main@main.c:48>mid_stack@main.c:16>stays@main.c:13",
	"main@main.c:49>inlines@main.c:18>+inlined@main.c:17",
	"main@main.c:50>other_file@other.c:5>\"second (other.c)\"@other.c:4>direct@main.c:8",
	"main@main.c:51>in_library@library.c:6>exported@library.c:5",
	"main@main.c:52>to_library@main.c:19>in_library@library.c:6>exported@library.c:5",
	"main@main.c:53>chooses@main.c:35>direct@main.c:8",
	"main@main.c:54>forks@main.c:0>direct@main.c:8",
	"main@main.c:55>by_pointer@main.c:28",
	"main@main.c:56>maybe_pointer@main.c:0",
}

func expectRoutes(t *testing.T, run *recording, commands ...string) {
	t.Helper()
	if got := run.callStacks(t, "MPI_Bcast", commands...); !slices.Equal(got, routes) {
		t.Errorf("with %q the stacks are\n%s\nwant\n%s", commands, strings.Join(got, "\n"), strings.Join(routes, "\n"))
	}
}

func TestTailCallsAreRestored(t *testing.T) {
	for _, build := range []string{
		"gcc", "gcc -gdwarf-4 -fno-plt", "gcc -flto", "gcc -gsplit-dwarf", "gcc -gsplit-dwarf -gdwarf-4",
		"clang", "clang -gdwarf-4", "clang -gsplit-dwarf",
	} {
		t.Run(build, func(t *testing.T) {
			words, mpi := strings.Fields(build), *libraries()[0]
			compiler := testenv.Program(t, words[0])
			mpi.env = append(slices.Clip(mpi.env), "OMPI_CC="+compiler, "MPICH_CC="+compiler)
			program, _ := compileRoutes(t, &mpi, append(words[1:], withTailCalls, "-Wno-unknown-warning-option")...)
			run := mpi.recordFast(t, program)
			expectRoutes(t, run)
			if got := run.functions(t, "i.totalcpu"); got["spin"]["i.totalcpu"] == 0 || got["computes"]["i.totalcpu"] < got["spin"]["i.totalcpu"] {
				t.Errorf("samples in spin are not all under computes: %v", got)
			}
		})
	}
}

func TestTailCallsAreRestoredUnderAnUnoptimisedCaller(t *testing.T) {
	mpi := libraries()[0]
	_, shared := compileRoutes(t, mpi, withTailCalls)
	stacks := mpi.record(t, 1, mpi.compile(t, "tail/main.c", "-O0", source("tail/other.c"), shared)).callStacks(t, "MPI_Bcast")
	if want := routes[6]; !slices.Contains(stacks, want) {
		t.Errorf("%s is not among %q", want, stacks)
	}
}

func TestTailCallsInOtherLanguagesGiveTheStacksOfPlainCalls(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		for name, flag := range map[string]string{"tail/methods.cpp": "-O2", "tail/procedures.f90": "-fno-inline"} {
			want := mpi.record(t, 1, mpi.compile(t, name, flag)).callStacks(t, "MPI_Barrier")
			got := mpi.record(t, 1, mpi.compile(t, name, flag, withTailCalls)).callStacks(t, "MPI_Barrier")
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s has the stacks\n%s\nwant\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	})
}
