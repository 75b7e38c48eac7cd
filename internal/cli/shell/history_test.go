package shell

import (
	"io"
	"strconv"
	"strings"
	"testing"
)

func typeAtPrompt(t *testing.T, keys string) (lines []string) {
	t.Helper()
	editor := newSession(Console{In: strings.NewReader(keys), Out: io.Discard}, false).newEditor(t.Context())
	for {
		line, err := editor.ReadLine()
		if err != nil {
			return lines
		}
		lines = append(lines, line)
	}
}

func TestTheUpArrowRecallsAnEarlierSession(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	typeAtPrompt(t, "limit 3\rfunctions\r\rfunctions\r")
	const up = "\x1b[A"
	if got := typeAtPrompt(t, up+up+"\r"); len(got) != 1 || got[0] != "limit 3" {
		t.Errorf("two steps back, past a blank line and a repeat, is %q", got)
	}
}

func TestHistoryKeepsTheLatestLines(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	long := loadHistory()
	for i := range historyLength + 5 {
		long.Add(strconv.Itoa(i))
	}
	loadHistory()
	if h := loadHistory(); h.Len() != historyLength || h.At(historyLength-1) != "5" {
		t.Errorf("%d lines are left, from %q", h.Len(), h.At(h.Len()-1))
	}
}
