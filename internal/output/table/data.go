package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

func writeCSV(w *bufio.Writer, t *Table, _ Style) error {
	out := csv.NewWriter(w)
	var record []string
	for _, c := range t.Columns {
		if c.Key != "" {
			record = append(record, c.Key)
		}
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range t.Rows {
		record = record[:0]
		for i, c := range t.Columns {
			if c.Key != "" {
				record = append(record, csvField(c, row[i]))
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeDelimited prints the fields of CSV, each in quotes, with the mode's character between them.
func writeDelimited(w *bufio.Writer, t *Table, style Style) error {
	var keys []any
	for _, c := range t.Columns {
		keys = append(keys, c.Key)
	}
	for _, row := range append([][]any{keys}, t.Rows...) {
		var fields []string
		for i, c := range t.Columns {
			if c.Key != "" {
				fields = append(fields, `"`+strings.ReplaceAll(csvField(c, row[i]), `"`, `""`)+`"`)
			}
		}
		if _, err := w.WriteString(strings.Join(fields, string(style.Mode)) + "\n"); err != nil {
			return err
		}
	}
	return nil
}

func csvField(c Column, cell any) string {
	text, isText := cell.(string)
	if !isText {
		return c.plain(cell)
	}
	if strings.IndexAny(text, "=+-@") == 0 {
		text = "'" + text // or a spreadsheet would run it as a formula
	}
	return Printable(text)
}

// writeJSON lays out objects itself, to keep their keys in column order and their numbers exact.
func writeJSON(w *bufio.Writer, t *Table, _ Style) error {
	line := bytes.NewBufferString("[")
	for r, row := range t.Rows {
		if r > 0 {
			line.WriteByte(',')
		}
		line.WriteString("\n  {")
		separator := ""
		for i, c := range t.Columns {
			if c.Key != "" {
				line.WriteString(separator + jsonString(c.Key) + ": " + jsonValue(c, row[i]))
				separator = ", "
			}
		}
		line.WriteByte('}')
		if _, err := line.WriteTo(w); err != nil {
			return err
		}
	}
	line.WriteString("\n]\n")
	_, err := line.WriteTo(w)
	return err
}

func jsonValue(c Column, cell any) string {
	switch v := cell.(type) {
	case nil:
		return "null"
	case string:
		return jsonString(v)
	}
	return c.plain(cell)
}

// jsonString escapes more than encoding/json, which lets DEL and the C1 controls through.
func jsonString(s string) string {
	quoted := []byte{'"'}
	for _, r := range s {
		if r != '"' && r != '\\' && unicode.IsGraphic(r) {
			quoted = append(quoted, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			quoted = fmt.Appendf(quoted, `\u%04x`, unit)
		}
	}
	return string(append(quoted, '"'))
}
