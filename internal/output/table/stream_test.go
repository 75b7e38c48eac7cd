package table

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// counting returns a table of so many rows, and the same as a stream. The widest cells come first.
func counting(rows int) (held, streamed *Table) {
	held = &Table{Title: "Title", Notes: []string{"Note."}, Columns: []Column{
		{Key: "n", Title: "N", Kind: Count}, {Key: "hidden", Kind: Duration}, {Key: "a", Title: "A"}, {Key: "b", Title: "B"},
	}}
	for n := rows; n > 0; n-- {
		held.Add(int64(n), int64(n), []any{"日本語", "x", nil}[n%3], strings.Repeat("y", n%4))
	}
	streamed = &Table{Title: held.Title, Columns: held.Columns}
	streamed.Stream = func(emit func([]any) error) error {
		streamed.Notes = held.Notes
		var reused []any
		return held.eachRow(func(row []any) error {
			reused = append(reused[:0], row...)
			return emit(reused)
		})
	}
	return held, streamed
}

func printed(t *testing.T, table *Table, style Style) string {
	t.Helper()
	var b strings.Builder
	if err := table.Write(&b, style); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestAStreamPrintsAsItsRowsWould(t *testing.T) {
	for _, rows := range []int{0, 5, rowsHeld, 2*rowsHeld + 1} {
		held, streamed := counting(rows)
		for _, mode := range []Mode{TextMode, CSVMode, JSONMode, ";"} {
			if printed(t, streamed, Style{Mode: mode}) != printed(t, held, Style{Mode: mode}) {
				t.Errorf("%d rows differ in mode %s", rows, mode)
			}
		}
	}
}

func TestALaterCellWidensItsColumn(t *testing.T) {
	held, streamed := counting(rowsHeld)
	held.Add(int64(1_000_000), nil, "longer than any", "z")
	held.Add(int64(1), nil, "x", "z")
	const want = "\n1,000,000  longer than any  z\n        1  x                z\n\nNote.\n"
	if got := printed(t, streamed, Style{Mode: TextMode}); !strings.HasSuffix(got, want) {
		t.Errorf("the table ends in %q", got[len(got)-len(want):])
	}
}

func TestATerminalGetsAStreamInParts(t *testing.T) {
	const rows = rowsHeld + 2
	_, streamed := counting(rows)
	got := printed(t, streamed, Style{Mode: TextMode, Width: 80})
	// Besides the rows there are two headings, the title, the note and three blank lines.
	if lines := strings.Count(got, "\n"); lines != rows+7 || strings.Count(got, "N  A") != 2 {
		t.Errorf("%d lines, ending in %q", lines, got[len(got)-80:])
	}
}

func TestAClosedPipeEndsAStream(t *testing.T) {
	reader, writer := io.Pipe()
	reader.CloseWithError(io.ErrClosedPipe)
	for _, mode := range []Mode{TextMode, CSVMode, JSONMode, ";"} {
		rows := 0
		table := Table{Columns: []Column{{Key: "a", Title: "A"}}, Stream: func(emit func([]any) error) (err error) {
			for ; rows < 3*rowsHeld && err == nil; rows++ {
				err = emit([]any{"some text"})
			}
			return err
		}}
		if err := table.Write(writer, Style{Mode: mode}); !errors.Is(err, io.ErrClosedPipe) || rows > rowsHeld+1 {
			t.Errorf("mode %s: %v after %d rows", mode, err, rows)
		}
	}
}
