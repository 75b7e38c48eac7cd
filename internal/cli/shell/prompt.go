package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"
)

const (
	prompt       = "(erprint) "
	mostChoices  = 60
	keyInterrupt = 'C' & 0x1f
	keyEraseLine = 'U' & 0x1f
)

// keyboard makes Ctrl-C erase the line, where the editor would take it for the end of input.
type keyboard struct{ io.Reader }

func (k keyboard) Read(p []byte) (int, error) {
	n, err := k.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte{keyInterrupt}, []byte{keyEraseLine}))
	return n, err
}

// converse prints a summary and then, unless output goes elsewhere, takes commands until quit.
func (s *session) converse(ctx context.Context) error {
	if err := s.perform(ctx, step{command: summaryCommand(), do: printSummary}); err != nil || s.Width == 0 {
		return err
	}
	if _, err := fmt.Fprintln(s.Out, "\nType help for the commands, or quit."); err != nil {
		return err
	}
	editor := s.newEditor(ctx)
	for {
		line, err := s.readLine(editor)
		if errors.Is(err, io.EOF) {
			_, err = fmt.Fprintln(s.console.Out)
			return err
		}
		if err != nil {
			return err
		}
		if isBlank(line) {
			continue
		}
		next, err := parseLine(line)
		if next.name == quitName {
			return nil
		}
		if err == nil {
			err = s.answer(ctx, next)
		}
		if err != nil {
			s.Log.Error(Explain(err))
		}
	}
}

func (s *session) newEditor(ctx context.Context) *term.Terminal {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard{s.In}, s.console.Out}, prompt)
	editor.History = loadHistory()
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		start, choices := completeLine(line[:at], func() []string { return s.functionNames(ctx) })
		if len(start) == at && len(choices) > 1 {
			if len(choices) > mostChoices {
				choices = append(choices[:mostChoices], "...")
			}
			_, _ = fmt.Fprintln(editor, strings.Join(choices, "  "))
		}
		return start + line[at:], len(start), true
	}
	return editor
}

// readLine keeps the terminal raw only while a line is edited, so that Ctrl-C is a signal in a report.
func (s *session) readLine(editor *term.Terminal) (string, error) {
	if width, height, err := term.GetSize(s.Terminal); err == nil && width > 0 {
		if err := editor.SetSize(width, height); err != nil {
			return "", err
		}
	}
	state, err := term.MakeRaw(s.Terminal)
	if err != nil {
		return "", err
	}
	line, err := editor.ReadLine()
	return line, errors.Join(err, term.Restore(s.Terminal, state))
}

// answer runs one command from the prompt, until it ends or is interrupted.
func (s *session) answer(ctx context.Context, next step) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	steps, err := include([]step{next}, nil)
	if err != nil {
		return err
	}
	s.printed = false
	if err = s.perform(ctx, withJudging(steps)...); err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}
