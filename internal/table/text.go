package table

import (
	"bufio"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	gap = "  "
	// minNameWidth is the room that the last column keeps before others move to a further panel.
	minNameWidth = 24
)

// block is a lone column or a group of them, as lines of one width: headings, then rows.
type block struct {
	lines    []string
	headings int
}

func (b block) width() int { return widest(b.lines) }

// writeText aligns the table. What is too wide for the terminal is printed as several panels,
// each ending in the last column, which names the rows.
func writeText(w *bufio.Writer, t *Table, style Style) error {
	var lines []string
	if t.Title != "" {
		lines = append(Wrap(Printable(t.Title), style.Width), "")
	}
	for i, line := range lines {
		if style.Colour && line != "" {
			lines[i] = "\x1b[1m" + line + "\x1b[0m"
		}
	}
	all, width := blocks(t), style.Width
	if t.Prose {
		width = 0
	}
	for i, panel := range panels(all, width) {
		if i > 0 {
			lines = append(lines, "")
		}
		joined := sideBySide(panel)
		indent := joined.width() - panel[len(panel)-1].width()
		for _, line := range joined.lines {
			lines = append(lines, hanging(strings.TrimRight(line, " "), indent, style.Width)...)
		}
	}
	if len(t.Notes) > 0 {
		lines = append(lines, "")
	}
	for _, note := range t.Notes {
		lines = append(lines, Wrap(Printable(note), style.Width)...)
	}
	for _, line := range lines {
		if _, err := w.WriteString(line + "\n"); err != nil {
			return err
		}
	}
	return nil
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
		b.lines = append(b.lines, c.Readable(row[i]))
	}
	if c.Kind == Text {
		return headed(b, c.Title, runewidth.FillRight)
	}
	return headed(b, c.Title, runewidth.FillLeft)
}

// headed puts a heading above b, wrapped to b's width, and pads all lines to one width.
func headed(b block, heading string, pad func(string, int) string) block {
	above := Wrap(heading, max(b.width(), widest(strings.Fields(heading))))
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

// clipped cuts the middle out of long lines, since long names tend to differ at their ends.
func clipped(b block, width int) block {
	b.lines = slices.Clone(b.lines)
	for i, line := range b.lines {
		line = strings.TrimRight(line, " ")
		if full := runewidth.StringWidth(line); full > width {
			tail := width / 3
			line = runewidth.Truncate(line, width-tail, "...") + runewidth.TruncateLeft(line, full-tail, "")
		}
		b.lines[i] = line
	}
	return b
}

func widest(lines []string) int {
	width := 0
	for _, line := range lines {
		width = max(width, runewidth.StringWidth(line))
	}
	return width
}

// Wrap breaks text between words into lines that fit width, where 0 is any width.
func Wrap(text string, width int) []string {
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

// hanging wraps the part of a long line that lies past indent.
func hanging(line string, indent, width int) []string {
	if width < indent+minNameWidth || runewidth.StringWidth(line) <= width {
		return []string{line}
	}
	prefix := runewidth.Truncate(line, indent, "")
	lines := Wrap(line[len(prefix):], width-indent)
	for i := range lines {
		lines[i], prefix = prefix+lines[i], strings.Repeat(" ", indent)
	}
	return lines
}
