package shell

import (
	"bufio"
	"context"
	"fmt"

	"github.com/waitall/waitall/internal/table"
)

const (
	prompt      = "(erprint) "
	summaryRows = 12
)

// converse prints a summary and then, unless output goes elsewhere, takes commands until quit.
func (s *session) converse(ctx context.Context) error {
	s.layout.Limit = summaryRows
	if err := s.perform(ctx, step{do: printAnyFindings}, step{do: printHeader}, step{do: printFunctions}); err != nil || s.Width == 0 {
		return err
	}
	s.layout.Limit = 0
	lines := bufio.NewScanner(s.In)
	for text := "\nType help for the commands, or quit.\n" + prompt; ; text = prompt {
		if _, err := fmt.Fprint(s.Out, text); err != nil {
			return err
		}
		if !lines.Scan() {
			break
		}
		if isBlank(lines.Text()) {
			continue
		}
		next, err := parseLine(lines.Text())
		if next.name == quitName {
			return nil
		}
		if err == nil {
			s.printed = false
			err = s.perform(ctx, next)
		}
		if err != nil {
			s.Log.Error(table.Printable(err.Error()))
		}
	}
	if _, err := fmt.Fprintln(s.Out); err != nil {
		return err
	}
	return lines.Err()
}
