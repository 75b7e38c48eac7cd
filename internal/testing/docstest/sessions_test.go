package docstest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// showStatus must follow a command that fails, since a reader would otherwise take it to succeed.
const showStatus = "echo $?"

// A page's sessions run in order, in one folder.
func TestSessionsPrintWhatTheyShow(t *testing.T) {
	for _, p := range readPages(t) {
		dir, commands := t.TempDir(), 0
		for _, b := range p.blocks {
			if b.language == "console" {
				commands += replay(t, p.name, dir, b.text)
			}
		}
		if p.name == "docs/guide/tutorial.md" && commands == 0 {
			t.Error("the tutorial has no session")
		}
	}
}

// replay runs a session, and returns how many commands it has.
func replay(t *testing.T, name, dir, session string) int {
	t.Helper()
	exchanges := strings.Split("\n"+strings.TrimSuffix(session, "\n"), "\n$ ")[1:]
	var output string
	var status int
	for i, exchange := range exchanges {
		line, want, _ := strings.Cut(exchange+"\n", "\n")
		if line == showStatus {
			output, status = fmt.Sprintln(status), 0
		} else {
			output, status = runLine(t, dir, line)
		}
		if diff := cmp.Diff(want, output); diff != "" {
			t.Errorf("%s: %s (-shown +printed):\n%s", name, line, diff)
		}
		if status != 0 && (i+1 == len(exchanges) || !strings.HasPrefix(exchanges[i+1], showStatus)) {
			t.Errorf("%s: %s: status %d, which the page does not show", name, line, status)
		}
	}
	return len(exchanges)
}
