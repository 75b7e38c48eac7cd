package timeline

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/waitall/waitall/internal/base/spill"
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

// rows holds rows of one width compactly: a mask of the columns that differ from the row before, and the differences.
type rows struct {
	data []byte
	last []int64
}

func (r *rows) add(values ...int64) {
	if r.last == nil {
		r.last = make([]int64, len(values))
	}
	at, mask := len(r.data), uint16(0)
	r.data = append(r.data, 0, 0)
	for i, value := range values {
		if value != r.last[i] {
			r.data, r.last[i], mask = binary.AppendVarint(r.data, value-r.last[i]), value, mask|1<<i
		}
	}
	binary.LittleEndian.PutUint16(r.data[at:], mask)
}

// all yields one slice again and again, which must not be changed.
func (r *rows) all() iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		row := make([]int64, len(r.last))
		for data := r.data; len(data) > 0; {
			mask := binary.LittleEndian.Uint16(data)
			for data = data[2:]; mask != 0; mask &= mask - 1 {
				change, size := binary.Varint(data)
				row[bits.TrailingZeros16(mask)] += change
				data = data[size:]
			}
			if !yield(row) {
				return
			}
		}
	}
}

// A tape is rows that may outgrow memory, in pages.
type tape struct {
	spill.Store
	ends []int64
	open rows
}

func (t *tape) add(values ...int64) {
	const pageBytes = 256 << 10
	if t.open.add(values...); len(t.open.data) >= pageBytes {
		t.ends = append(t.ends, t.Append(t.open.data)+int64(len(t.open.data)))
		t.open.data = t.open.data[:0]
		clear(t.open.last)
	}
}

func (t *tape) read(ctx context.Context, visit func([]int64)) error {
	page, start := rows{last: t.open.last}, int64(0)
	for _, end := range t.ends {
		page.data = slices.Grow(page.data[:0], int(end-start))[:end-start]
		if err := cmp.Or(t.Read(page.data, start), ctx.Err()); err != nil {
			return err
		}
		for row := range page.all() {
			visit(row)
		}
		start = end
	}
	for row := range t.open.all() {
		visit(row)
	}
	return nil
}
