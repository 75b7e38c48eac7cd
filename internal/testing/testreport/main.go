// Testreport runs the `go test -json` command that it is given. It prints go test's usual
// lines, then the tests that were skipped and why, then the totals.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		var failed *exec.ExitError
		if !errors.As(err, &failed) {
			fmt.Fprintln(os.Stderr, "testreport:", err)
		}
		os.Exit(1)
	}
}

func run(command []string) error {
	if len(command) == 0 {
		return errors.New("usage: testreport go test -json [flags] [packages]")
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := report(os.Stdout, events); err != nil {
		return fmt.Errorf("reading the output of go test: %w", err)
	}
	return cmd.Wait()
}
