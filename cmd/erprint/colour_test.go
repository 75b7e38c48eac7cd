package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestColourIsForTextOnATerminalOnly(t *testing.T) {
	path := experimenttest.Build(t, "0 sample 10ms main")
	for name, c := range map[string]struct {
		variable, mode string
		terminal, bold bool
	}{
		"a terminal":      {"NO_COLOR=", "text", true, true},
		"NO_COLOR":        {"NO_COLOR=1", "text", true, false},
		"a dumb terminal": {"TERM=dumb", "text", true, false},
		"CSV":             {"NO_COLOR=", "csv", true, false},
		"a pipe":          {"NO_COLOR=", "text", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			open := os.Pipe
			if c.terminal {
				open = pty.Open
			}
			screen, out, err := open()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = screen.Close() })
			erprint := exec.CommandContext(t.Context(), "erprint", "-printmode", c.mode, path)
			erprint.Stdout, erprint.Env = out, append(os.Environ(), "HOME="+t.TempDir(), "TERM=xterm", "NO_COLOR=", c.variable)
			if err := erprint.Start(); err != nil {
				t.Fatal(err)
			}
			_ = out.Close()
			text, _ := io.ReadAll(screen) // A terminal's end is an error.
			if err := erprint.Wait(); err != nil || !strings.Contains(string(text), "main") || strings.Contains(string(text), "\x1b[") != c.bold {
				t.Errorf("erprint ended with %v and printed %q", err, text)
			}
		})
	}
}
