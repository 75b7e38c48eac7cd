package timeline

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
)

// Table holds columns of integers by name, each as deflated signed varints. A column whose name
// starts with "+" holds the difference of each value from the one before.
type Table map[string][]byte

// A packer gathers the rows of a Table.
type packer struct {
	names   []string
	columns [][]byte
	last    []int64
}

func newPacker(names ...string) *packer {
	return &packer{names, make([][]byte, len(names)), make([]int64, len(names))}
}

func (p *packer) add(values ...int64) {
	for i, value := range values {
		p.columns[i] = binary.AppendVarint(p.columns[i], value-p.last[i])
		if p.names[i][0] == '+' {
			p.last[i] = value
		}
	}
}

func (p *packer) table() Table {
	table := Table{}
	for i, name := range p.names {
		// The level is valid and the buffer takes every write, so nothing here fails.
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, 4)
		_, _ = w.Write(p.columns[i])
		_ = w.Close()
		table[name] = packed.Bytes()
	}
	return table
}
