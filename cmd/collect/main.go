// Collect runs a program and records an experiment for erprint: its MPI calls, with their stacks, and clock samples.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/base/stderrlog"
	"github.com/waitall/waitall/internal/base/version"
	"github.com/waitall/waitall/internal/record/launch"
)

func main() {
	// A closed standard error must not cost the experiment or the target's status.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(os.Args[1:]))
}

// run returns collect's exit status.
func run(arguments []string) (status int) {
	level := zap.NewAtomicLevel()
	log := stderrlog.New("collect", level).Sugar()
	var o options
	command := &cobra.Command{
		Use:                   synopsis,
		Long:                  description,
		Example:               examples,
		DisableFlagsInUseLine: true,
		SilenceErrors:         true,
		SilenceUsage:          true,
		CompletionOptions:     cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, target []string) (err error) {
			if o.verbose {
				level.SetLevel(zap.DebugLevel)
			}
			status, err = act(command, &o, target, log)
			return err
		},
	}
	o.declare(command.Flags())
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError(err) })
	cobra.CheckErr(suggestValues(command))

	arguments, err := prepareLine(command.Flags(), arguments)
	if err != nil {
		err = usageError(err)
	} else {
		command.SetArgs(arguments)
		err = command.Execute()
	}
	if err != nil {
		if o.wrappersFor == "" {
			launch.Fail(err, log)
		} else {
			log.Error(err) // the rank that asked goes on unrecorded
		}
		return launch.StatusOf(err)
	}
	return status
}

// act does what the command line asks, and returns the target's status.
func act(command *cobra.Command, o *options, target []string, log *zap.SugaredLogger) (int, error) {
	switch {
	case o.version:
		_, err := fmt.Println("collect (Waitall)", version.String())
		return 0, err
	case o.manual:
		return 0, manual(command.Flags()).Write(os.Stdout)
	case o.shell != "":
		return 0, printCompletion(command, o.shell)
	case o.wrappersFor != "":
		path, err := launch.BuildWrappers(o.wrappersFor)
		if err == nil {
			_, err = fmt.Println(path)
		}
		return 0, err
	}
	if err := o.complete(command.Flags(), target); err != nil {
		return 0, usageError(err)
	}
	log.Debug("Waitall ", version.String())
	return launch.Run(o.Options, log)
}

func usageError(err error) error {
	return launch.Errorf(launch.StatusUsage, "%w (see collect -h)", err)
}
