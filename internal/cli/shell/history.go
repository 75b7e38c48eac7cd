package shell

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	historyName   = ".erprint_history"
	historyLength = 1000
)

// history is the prompt's earlier lines, oldest first, which a file keeps between sessions.
// A file that cannot be read or written costs only that.
type history struct {
	path  string // empty without a home directory
	lines []string
}

func loadHistory() *history {
	home, err := os.UserHomeDir()
	if err != nil {
		return &history{}
	}
	h := &history{path: filepath.Join(home, historyName)}
	text, _ := os.ReadFile(h.path)
	h.lines = strings.FieldsFunc(string(text), isLineEnd)
	if len(h.lines) > historyLength {
		h.lines = h.lines[len(h.lines)-historyLength:]
		_ = os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

// Add appends to the file at once, so that sessions side by side all keep their lines.
func (h *history) Add(line string) {
	if isBlank(line) || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
}

// Len counts the lines.
func (h *history) Len() int { return len(h.lines) }

// At returns a line, counting back from the latest.
func (h *history) At(age int) string { return h.lines[len(h.lines)-1-age] }
