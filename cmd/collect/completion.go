package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/waitall/waitall/internal/record/handoff"
)

// suggestions are the words offered as each option's value.
var suggestions = map[string][]string{
	"profile":    {"on", "off", "lo", "hi"},
	"mpi":        {"on", "off"},
	"toggle":     {"USR1", "USR2"},
	"bcast":      {handoff.BcastBinomial, handoff.BcastLinear},
	"allreduce":  {handoff.AllreduceDoubling, handoff.AllreduceRing},
	"completion": {"bash", "zsh", "fish"},
}

func suggestValues(command *cobra.Command) error {
	err := command.MarkFlagDirname("directory")
	for name, words := range suggestions {
		err = errors.Join(err, command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
	}
	return err
}

func printCompletion(command *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		return command.GenBashCompletionV2(os.Stdout, true)
	case "zsh":
		return command.GenZshCompletion(os.Stdout)
	}
	return command.GenFishCompletion(os.Stdout, true)
}

// prepareLine applies doubleDashes to a command line, or to the finished words of one that a shell asks to have completed.
func prepareLine(flags *pflag.FlagSet, arguments []string) ([]string, error) {
	last := len(arguments) - 1
	if last < 1 || arguments[0] != cobra.ShellCompRequestCmd {
		return doubleDashes(flags, arguments)
	}
	// The shell shows these texts, in which back quotes only mark the argument's name.
	flags.VisitAll(func(flag *pflag.Flag) { _, flag.Usage = pflag.UnquoteUsage(flag) })
	finished, err := doubleDashes(flags, arguments[1:last])
	return slices.Concat(arguments[:1], finished, arguments[last:]), err
}
