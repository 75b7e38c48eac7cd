// Package table holds a report's rows as exact values, and prints any table in any print mode.
package table

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Kind says what a column holds, and so how it is printed.
type Kind uint8

// The kinds of column. Cells of Text are strings, those of Percent and Fraction are float64,
// and the rest are int64. A nil cell is a value that is missing.
const (
	Text Kind = iota
	// Number is an identifier, such as a rank or a tag.
	Number
	Count
	Bytes
	// Duration is held in nanoseconds. CSV and JSON give seconds.
	Duration
	Percent
	Fraction
)

// Column describes one column of a Table.
type Column struct {
	// Key names the column in CSV and JSON. A column without one is shown in text only.
	Key string
	// Title heads the column in text, which leaves out a column without one.
	// Neighbours with the same Group share it as a heading above.
	Title, Group string
	Kind         Kind
	// Signed marks a change, whose text shows a plus sign too.
	Signed bool
}

// Measures reports whether the column holds amounts, and not labels.
func (c Column) Measures() bool { return c.Kind != Text && c.Kind != Number }

// Table is a report, ready to print.
type Table struct {
	// Title and Notes stand above and below the table, in text only.
	Title   string
	Notes   []string
	Columns []Column
	Rows    [][]any
	// Stream, if set, makes the rows as they are printed, in place of Rows, and may add to Notes.
	// It can reuse its row. Such a table has no Groups.
	Stream func(emit func(row []any) error) error
	// Prose marks a last column that is wrapped to fit a terminal, where names would be cut.
	Prose bool
	// Sparse leaves blank, in text, the measures of a row in which all are zero.
	Sparse bool
}

// Add appends a row, of one cell for each column.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// eachRow stops at the first error.
func (t *Table) eachRow(emit func(row []any) error) error {
	if t.Stream != nil {
		return t.Stream(emit)
	}
	for _, row := range t.Rows {
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// Mode is a print mode: one of those named below, or a character that delimits fields.
type Mode string

func (m Mode) isDelimiter() bool {
	return len([]rune(m)) == 1 && !strings.ContainsAny(string(m), "\"\r\n")
}

// The print modes.
const (
	TextMode Mode = "text"
	CSVMode  Mode = "csv"
	JSONMode Mode = "json"
)

var renderers = map[Mode]func(*bufio.Writer, *Table, Style) error{
	TextMode: writeText,
	CSVMode:  writeCSV,
	JSONMode: writeJSON,
}

// ParseMode returns the print mode of a name, in any letter case.
func ParseMode(name string) (Mode, error) {
	if Mode(name).isDelimiter() {
		return Mode(name), nil
	}
	mode := Mode(strings.ToLower(name))
	if renderers[mode] == nil {
		return "", fmt.Errorf("unknown print mode %q: choose text, csv or json, or one character as a delimiter", name)
	}
	return mode, nil
}

// Style says how to print tables.
type Style struct {
	Mode Mode
	// Width is the number of terminal columns that text must fit, or 0 for any number.
	Width int
	// Colour sets the title of text in bold.
	Colour bool
}

// Write prints the table.
func (t *Table) Write(w io.Writer, style Style) error {
	buffered := bufio.NewWriter(w)
	render := renderers[style.Mode]
	if style.Mode.isDelimiter() {
		render = writeDelimited
	}
	if err := render(buffered, t, style); err != nil {
		return err
	}
	return buffered.Flush()
}
