package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/waitall/waitall/internal/cli/manpage"
	"github.com/waitall/waitall/internal/record/buildcache"
	"github.com/waitall/waitall/internal/record/mpilib"
)

const synopsis = "collect [options] [--] target [arguments]"

const description = `Collect runs a program and records its MPI calls, with their stacks, and clock
samples, in an experiment that erprint reads. The program keeps its input,
output, signals and exit status. Collect's own statuses are 2 (usage),
125 (failure), 126 (target not executable) and 127 (target not found).`

const examples = `  collect -- mpirun -np 4 ./app    an MPI job, with the launcher untouched
  collect -np 4 -- ./app           the same, through the library's own launcher
  mpirun -np 4 collect -- ./app    the same, with one collect for each rank
  collect -np 64 -- ./goapp        a Go program, on the simulated runtime
  collect -o job.er -- ./job.sh    a script, or any other program`

// manual returns the manual page, with every option that the help shows.
func manual(flags *pflag.FlagSet) manpage.Page {
	var options, uses []manpage.Entry
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			options = append(options, describe(flag))
		}
	})
	for line := range strings.Lines(examples) {
		command, effect, _ := strings.Cut(strings.TrimSpace(line), "  ")
		uses = append(uses, manpage.Entry{Term: command, Text: strings.TrimSpace(effect)})
	}
	return manpage.Page{
		Name: "collect", Summary: "record the MPI calls and CPU time of a program", Synopsis: []string{synopsis},
		Sections: []manpage.Section{
			{Title: "Description", Text: description},
			{Title: "Options", Entries: options},
			{Title: "Environment", Entries: []manpage.Entry{
				{Term: "CC", Text: "the C compiler that builds the collector on first use (default cc)"},
				{Term: mpilib.MpiccVariable, Text: "the mpicc of the program's MPI library (default: searched for)"},
				{Term: buildcache.Variable, Text: "where built collectors are kept (default ~/.cache/waitall)"},
			}},
			{Title: "Examples", Entries: uses},
			manpage.SeeAlso("erprint"),
		},
	}
}

func describe(flag *pflag.Flag) manpage.Entry {
	argument, usage := pflag.UnquoteUsage(flag)
	term := "--" + flag.Name
	if flag.Shorthand != "" {
		term = "-" + flag.Shorthand + ", " + term
	}
	switch {
	case argument == "":
	case flag.NoOptDefVal != "":
		term += "[=" + argument + "]"
	default:
		term += " " + argument
	}
	return manpage.Entry{Term: term, Text: usage}
}
