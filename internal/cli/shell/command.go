// Package shell is erprint's command language. It reads commands from a command line, a script
// or a prompt, owns the settings, and hands them to reports.
package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/metrics"
)

// kind says what a command does to a session.
type kind uint8

const (
	// A setting changes the session's settings and nothing else, so it can be rehearsed.
	setting kind = iota
	// An output reports on the experiments.
	output
	// A general command needs no experiment.
	general
)

type action func(context.Context, *session) error

// command is one row of the table that serves the command line, scripts, the prompt and help.
type command struct {
	name    string
	aliases []string
	// release counts the releases before the one that brought it. A prefix means the oldest commands that
	// have it, so that a new one breaks no script.
	release int
	// arguments names the arguments, which are all required.
	arguments []string
	// numbered lets a number follow them, to choose among things of one name.
	numbered bool
	help     string
	kind     kind
	// compare and reach say what a report makes of the settings for comparison, and of filters and selections.
	compare comparability
	reach   reach
	// diffs is set for a report that shows changes in a diff. Any other that would add the two runs
	// up is refused there, with forDiff as advice if it has its own.
	diffs   bool
	forDiff string
	// defaultable allows a setting in a defaults file. The file may be a stranger's, so such a
	// setting never writes, runs a script, drops events or decides the exit status.
	defaultable bool
	// needs returns what a report will ask the runs for, so that the reports of one command line share a replay.
	needs func(*session) []run.Need
	// prepare checks the arguments, before any experiment is opened, and returns what to do.
	prepare func(args []string) (action, error)
}

// always is the prepare function of a command without arguments.
func always(do action) func([]string) (action, error) {
	return func([]string) (action, error) { return do, nil }
}

func commands() []command {
	return slices.Concat(
		reportCommands(), callerCommands(), sourceCommands(), diagnosisCommands(), whatIfCommands(), scalingCommands(),
		messageCommands(), collectiveCommands(),
		variableCommands(), settingCommands(), filterCommands(), gateCommands(), experimentCommands(), exportCommands(),
		pageCommands(), indexCommands(), scriptCommands(), generalCommands())
}

// lookup finds a command by its name, an alias or a unique prefix, in any letter case.
func lookup(word string) (command, error) {
	lower := strings.ToLower(word)
	var (
		found             command
		names, candidates []string
	)
	for _, c := range commands() {
		if c.name == lower || slices.Contains(c.aliases, lower) {
			return c, nil
		}
		names = append(names, c.name)
		switch {
		case lower == "" || !strings.HasPrefix(c.name, lower):
		case candidates == nil || c.release < found.release:
			found, candidates = c, []string{c.name}
		case c.release == found.release:
			candidates = append(candidates, c.name)
		}
	}
	if err := refuseSunCommand(lower); err != nil {
		return command{}, err
	}
	switch len(candidates) {
	case 0:
		return found, fmt.Errorf("unknown command %q; %s", word, suggest(lower, names, "erprint -help lists the commands"))
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("ambiguous command %q: it could be %s", word, strings.Join(candidates, " or "))
}

// suggest proposes the name nearest to word, or gives other advice if none is near.
func suggest(word string, names []string, otherwise string) string {
	if name := notation.Nearest(word, names); name != "" {
		return "did you mean " + name + "?"
	}
	return otherwise
}

// parseSpec reads a metric specification, with advice on a metric that does not exist.
func parseSpec(text string, available metrics.Set) (metrics.Spec, error) {
	spec, err := metrics.ParseSpec(text, available)
	if unknown, ok := errors.AsType[*metrics.UnknownError](err); ok {
		if slices.Contains(sunClockMetrics, unknown.Keyword) {
			return nil, fmt.Errorf("%w; of the clock metrics of Sun's er_print, Waitall has only totalcpu", err)
		}
		var names []string
		for _, m := range metrics.Every().Members() {
			names = append(names, m.String())
		}
		return nil, fmt.Errorf("%w; %s", err, suggest(unknown.Keyword, names, "the metrics are "+strings.Join(names, ", ")))
	}
	return spec, err
}
