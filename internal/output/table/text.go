package table

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	gap, dots = "  ", "..."
	// minNameWidth is the room that the last column keeps before others move to a further panel.
	minNameWidth = 24
	// rowsHeld is how many rows of a stream are laid out together.
	rowsHeld = 4096
)

// block is a lone column or a group of them, as lines of one width: headings, then rows.
type block struct {
	lines    []string
	headings int
}

func (b block) width() int { return widest(b.lines) }

// writeText aligns the table. Of a stream it holds only the first rows, whose widths serve for the
// rest. On a terminal, which may need panels, a stream is laid out so many rows at a time.
func writeText(w *bufio.Writer, t *Table, style Style) error {
	var lines []string
	if t.Title != "" {
		lines = append(wrap(Printable(t.Title), style.Width), "")
	}
	for i, line := range lines {
		if style.Colour && line != "" {
			lines[i] = "\x1b[1m" + line + "\x1b[0m"
		}
	}
	held := *t
	var rest *aligner
	if t.Stream != nil {
		err := t.Stream(func(row []any) error {
			if len(held.Rows) == rowsHeld {
				if err := writeLines(w, append(lines, held.lines(style.Width)...)); err != nil {
					return err
				}
				if style.Width == 0 {
					rest = newAligner(&held)
				}
				held.Rows, lines = nil, []string{""}
			}
			if rest != nil {
				return rest.write(w, row)
			}
			held.Add(slices.Clone(row)...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if rest == nil {
		lines = append(lines, held.lines(style.Width)...)
	} else {
		lines = nil
	}
	if len(t.Notes) > 0 {
		lines = append(lines, "")
	}
	for _, note := range t.Notes {
		lines = append(lines, wrap(Printable(note), style.Width)...)
	}
	return writeLines(w, lines)
}

func writeLines(w *bufio.Writer, lines []string) error {
	for _, line := range lines {
		if _, err := w.WriteString(line + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// lines lays out the headings and the Rows. What is too wide for the terminal becomes several panels,
// each ending in the last column, which names the rows.
func (t *Table) lines(width int) (lines []string) {
	panelWidth := width
	if t.Prose {
		panelWidth = 0
	}
	for i, panel := range panels(blocks(t), panelWidth) {
		if i > 0 {
			lines = append(lines, "")
		}
		joined := sideBySide(panel)
		indent := joined.width() - panel[len(panel)-1].width()
		for _, line := range joined.lines {
			lines = append(lines, hanging(strings.TrimRight(line, " "), indent, width)...)
		}
	}
	return lines
}

// An aligner prints rows under those of a table. A cell that does not fit widens its column from there on.
type aligner struct {
	*Table
	widths []int
	line   []byte
}

func newAligner(t *Table) *aligner {
	a := &aligner{Table: t}
	for i := range t.Columns {
		a.widths = append(a.widths, columnBlock(t, i).width())
	}
	return a
}

func (a *aligner) write(w *bufio.Writer, row []any) error {
	line := a.line[:0]
	for i := range a.Columns {
		if a.Columns[i].Title == "" {
			continue
		}
		text := a.text(row, i)
		width := len(text)
		if !isPlain(text) {
			width = runewidth.StringWidth(text)
		}
		a.widths[i] = max(a.widths[i], width)
		if padding := strings.Repeat(" ", a.widths[i]-width); a.Columns[i].Kind == Text {
			line = append(append(append(line, text...), padding...), gap...)
		} else {
			line = append(append(append(line, padding...), text...), gap...)
		}
	}
	a.line = append(bytes.TrimRight(line, " "), '\n')
	_, err := w.Write(a.line)
	return err
}

func blocks(t *Table) []block {
	var all, group []block
	for i, c := range t.Columns {
		if c.Title == "" {
			continue
		}
		group = append(group, columnBlock(t, i))
		rest := t.Columns[i+1:]
		next := slices.IndexFunc(rest, func(c Column) bool { return c.Title != "" })
		if c.Group != "" && next >= 0 && rest[next].Group == c.Group {
			continue
		}
		all = append(all, headed(sideBySide(group), c.Group, runewidth.FillLeft))
		group = nil
	}
	return all
}

func columnBlock(t *Table, i int) block {
	c := t.Columns[i]
	var b block
	for _, row := range t.Rows {
		b.lines = append(b.lines, t.text(row, i))
	}
	if c.Kind == Text {
		return headed(b, c.Title, runewidth.FillRight)
	}
	return headed(b, c.Title, runewidth.FillLeft)
}

func (t *Table) text(row []any, column int) string {
	if t.Sparse && t.Columns[column].Measures() && t.isIdle(row) {
		return ""
	}
	return t.Columns[column].Readable(row[column])
}

func (t *Table) isIdle(row []any) bool {
	for i, cell := range row {
		if t.Columns[i].Measures() && cell != nil && cell != int64(0) && cell != 0.0 {
			return false
		}
	}
	return true
}

// headed puts a heading above b, wrapped to b's width, and pads all lines to one width.
func headed(b block, heading string, pad func(string, int) string) block {
	above := wrap(heading, max(b.width(), widest(strings.Fields(heading))))
	b = block{slices.Concat(above, b.lines), b.headings + len(above)}
	width := b.width()
	for i, line := range b.lines {
		b.lines[i] = pad(line, width)
	}
	return b
}

// sideBySide joins blocks so that their rows line up.
func sideBySide(parts []block) block {
	var joined block
	for _, b := range parts {
		joined.headings = max(joined.headings, b.headings)
	}
	joined.lines = make([]string, joined.headings+len(parts[0].lines)-parts[0].headings)
	for i, b := range parts {
		blank := slices.Repeat([]string{strings.Repeat(" ", b.width())}, joined.headings-b.headings)
		for at, line := range append(blank, b.lines...) {
			if i > 0 {
				line = gap + line
			}
			joined.lines[at] += line
		}
	}
	return joined
}

func panels(all []block, width int) [][]block {
	if width == 0 {
		return [][]block{all}
	}
	names := all[len(all)-1]
	reserved := min(names.width(), minNameWidth)
	var (
		result [][]block
		panel  []block
		used   int
	)
	for _, b := range all[:len(all)-1] {
		needed := b.width() + len(gap)
		if used > 0 && used+needed+reserved > width {
			result = append(result, append(panel, clipped(names, max(width-used, reserved))))
			panel, used = nil, 0
		}
		panel, used = append(panel, b), used+needed
	}
	return append(result, append(panel, clipped(names, max(width-used, reserved))))
}

func clipped(b block, width int) block {
	b.lines = slices.Clone(b.lines)
	for i, line := range b.lines {
		b.lines[i] = clip(strings.TrimRight(line, " "), width)
	}
	return b
}

// scopedName is a C++ name, after any marks of a tree: the marks, the name and its parameters.
var scopedName = regexp.MustCompile(`^([ |+*-]*)(\w+::[^(]*)(\(.*\))?( const)?$`)

// clip fits a line to a width. A C++ name gives up its parameters and then its start, where its scopes
// are. Anything else loses its middle, since long names tend to differ at their ends.
func clip(line string, width int) string {
	const fewestKept = 8
	if runewidth.StringWidth(line) <= width {
		return line
	}
	if match := scopedName.FindStringSubmatch(line); match != nil && len(match[1])+len(dots)+fewestKept <= width {
		marks, name := match[1], match[2]
		if excess := runewidth.StringWidth(marks+name) - width; excess > 0 {
			name = runewidth.TruncateLeft(name, excess+len(dots), dots)
		}
		return marks + name
	}
	return clipMiddle(line, width)
}

func clipMiddle(line string, width int) string {
	full, tail := runewidth.StringWidth(line), width/3
	if full <= width {
		return line
	}
	return runewidth.Truncate(line, width-tail, dots) + runewidth.TruncateLeft(line, full-tail, "")
}

func widest(lines []string) int {
	width := 0
	for _, line := range lines {
		width = max(width, runewidth.StringWidth(line))
	}
	return width
}

// wrap breaks text between words into lines that fit width, where 0 is any width.
func wrap(text string, width int) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		last := len(lines) - 1
		if last < 0 || width > 0 && runewidth.StringWidth(lines[last]+" "+word) > width {
			lines = append(lines, word)
		} else {
			lines[last] += " " + word
		}
	}
	return lines
}

// Fit wraps a text after a prefix, into at most so many lines of a width. The last loses its middle if need be.
func Fit(text, prefix string, width, most int) []string {
	width -= len(prefix)
	lines := wrap(Printable(text), width)
	if len(lines) > most {
		lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
	}
	for i, line := range lines {
		lines[i], prefix = prefix+clipMiddle(line, width), strings.Repeat(" ", len(prefix))
	}
	return lines
}

// hanging wraps the part of a long line that lies past indent.
func hanging(line string, indent, width int) []string {
	if width < indent+minNameWidth || runewidth.StringWidth(line) <= width {
		return []string{line}
	}
	prefix := runewidth.Truncate(line, indent, "")
	lines := wrap(line[len(prefix):], width-indent)
	for i := range lines {
		lines[i], prefix = prefix+lines[i], strings.Repeat(" ", indent)
	}
	return lines
}
