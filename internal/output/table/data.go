package table

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// eachRecord gives the keys of the columns, and then the fields of each row, as CSV has them.
func (t *Table) eachRecord(emit func([]string) error) error {
	var record []string
	for _, c := range t.Columns {
		if c.Key != "" {
			record = append(record, c.Key)
		}
	}
	if err := emit(record); err != nil {
		return err
	}
	return t.eachRow(func(row []any) error {
		record = record[:0]
		for i, c := range t.Columns {
			if c.Key != "" {
				record = append(record, csvField(c, row[i]))
			}
		}
		return emit(record)
	})
}

func writeCSV(w *bufio.Writer, t *Table, _ Style) error {
	out := csv.NewWriter(w)
	if err := t.eachRecord(out.Write); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// writeDelimited prints the fields of CSV, each in quotes, with the mode's character between them.
func writeDelimited(w *bufio.Writer, t *Table, style Style) error {
	var line []byte
	return t.eachRecord(func(record []string) error {
		line = line[:0]
		for i, field := range record {
			if i > 0 {
				line = append(line, style.Mode...)
			}
			line = append(append(append(line, '"'), strings.ReplaceAll(field, `"`, `""`)...), '"')
		}
		line = append(line, '\n')
		_, err := w.Write(line)
		return err
	})
}

func csvField(c Column, cell any) string {
	text, isText := cell.(string)
	if !isText {
		var room [32]byte
		return string(c.appendExact(room[:0], cell))
	}
	if text != "" && strings.IndexByte("=+-@", text[0]) >= 0 {
		text = "'" + text // or a spreadsheet would run it as a formula
	}
	return Printable(text)
}

// writeJSON lays out objects itself, to keep their keys in column order and their numbers exact.
func writeJSON(w *bufio.Writer, t *Table, _ Style) error {
	keys, separator := make([]string, len(t.Columns)), ""
	for i, c := range t.Columns {
		if c.Key != "" {
			keys[i], separator = separator+string(appendJSONString(nil, c.Key))+": ", ", "
		}
	}
	line, rows := []byte("["), 0
	err := t.eachRow(func(row []any) error {
		if rows++; rows > 1 {
			line = append(line, ',')
		}
		line = append(line, "\n  {"...)
		for i, key := range keys {
			if key != "" {
				line = appendJSON(append(line, key...), t.Columns[i], row[i])
			}
		}
		_, err := w.Write(append(line, '}'))
		line = line[:0]
		return err
	})
	if err == nil {
		_, err = w.Write(append(line, "\n]\n"...))
	}
	return err
}

func appendJSON(to []byte, c Column, cell any) []byte {
	switch v := cell.(type) {
	case nil:
		return append(to, "null"...)
	case string:
		return appendJSONString(to, v)
	}
	return c.appendExact(to, cell)
}

// appendJSONString escapes more than encoding/json, which lets DEL and the C1 controls through.
func appendJSONString(to []byte, s string) []byte {
	to = append(to, '"')
	for _, r := range s {
		if r != '"' && r != '\\' && unicode.IsGraphic(r) {
			to = utf8.AppendRune(to, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			to = fmt.Appendf(to, `\u%04x`, unit)
		}
	}
	return append(to, '"')
}
