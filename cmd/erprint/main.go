// Command erprint reports on the experiments that collect records.
package main

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/waitall/waitall/internal/base/stderrlog"
	"github.com/waitall/waitall/internal/cli/shell"
)

const (
	statusCheckFailed = 1
	statusError       = 2
	usualWidth        = 80
)

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed pipe then fails the write, and kills nothing.
	paceCollections()
	console := newConsole()
	if err := newCommand(console).Execute(); err != nil && !errors.Is(err, syscall.EPIPE) {
		console.Log.Error(shell.Explain(err))
		if errors.Is(err, shell.ErrCheckFailed) {
			os.Exit(statusCheckFailed)
		}
		os.Exit(statusError)
	}
}

func newConsole() shell.Console {
	log := stderrlog.New("erprint", zap.InfoLevel)
	console := shell.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Log: log, Terminal: int(os.Stdin.Fd())}
	console.Interactive, console.Progress = term.IsTerminal(console.Terminal), term.IsTerminal(int(os.Stderr.Fd()))
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		console.Width = cmp.Or(width, usualWidth)
		console.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return console
}

// newCommand leaves flags to the shell, since they are commands that run in order.
func newCommand(console shell.Console) *cobra.Command {
	root := &cobra.Command{
		Use:                "erprint [-command [argument]]... [experiment]...",
		Short:              "Report on experiments",
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		ValidArgsFunction:  complete,
		SilenceErrors:      true,
		SilenceUsage:       true,
		RunE:               func(c *cobra.Command, args []string) error { return shell.Run(c.Context(), console, args) },
	}
	root.AddCommand(&cobra.Command{
		Use:                "diff [-command [argument]]... BASE NEW",
		Short:              "Compare two experiments",
		ValidArgsFunction:  complete,
		DisableFlagParsing: true,
		RunE:               func(c *cobra.Command, args []string) error { return shell.Diff(c.Context(), console, args) },
	})
	root.AddCommand(&cobra.Command{
		Use:   "man",
		Short: "Print the manual page, in roff",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return shell.Manual().Write(console.Out) },
	})
	root.SetHelpCommand(&cobra.Command{
		Use:   "help",
		Short: "Describe the commands and metrics",
		RunE:  func(*cobra.Command, []string) error { return shell.Help(console.Out, console.Width) },
	})
	return root
}

func complete(_ *cobra.Command, before []string, partial string) ([]string, cobra.ShellCompDirective) {
	return shell.Complete(before, partial), cobra.ShellCompDirectiveDefault
}
