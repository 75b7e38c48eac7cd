package shell

import (
	"context"
	"fmt"
	"os"
	"slices"
)

const scriptName = "script"

func scriptCommands() []command {
	return []command{
		// include does the work, so that a whole script is checked before any of it runs.
		{name: scriptName, arguments: []string{"FILE"}, kind: setting, help: "Run the commands in a file",
			prepare: always(func(context.Context, *session) error { return nil })},
		{name: outfileName, arguments: []string{"FILE"}, kind: setting, prepare: prepareOutput(os.O_TRUNC),
			help: "Send later reports to a file; - is standard output, -- standard error"},
		{name: appendfileName, arguments: []string{"FILE"}, kind: setting, prepare: prepareOutput(os.O_APPEND),
			help: "Add later reports to the end of a file"},
	}
}

// include puts the commands of each script after the step that names it. within is the scripts being read.
func include(steps []step, within []os.FileInfo) ([]step, error) {
	var all []step
	for _, t := range steps {
		all = append(all, t)
		if t.name == scriptName {
			inner, err := readScript(t.args[0], within)
			if err != nil {
				return nil, fmt.Errorf("%s%w", t.origin, err)
			}
			all = append(all, inner...)
		}
	}
	return all, nil
}

func readScript(path string, within []os.FileInfo) ([]step, error) {
	file, err := os.Open(path) //nolint:gosec // the user names the script
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(within, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil, fmt.Errorf("the script %s includes itself", path)
	}
	steps, err := parseScript(path, file)
	if err != nil {
		return nil, err
	}
	return include(steps, append(within, info))
}
