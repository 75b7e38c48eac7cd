package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/output/table"
)

// Disassembly returns the instructions of a function, or of a source file's recorded functions,
// with their metrics and source lines, and warnings about the source.
func Disassembly(ctx context.Context, subject Subject, a Annotation) (*table.Table, []string, error) {
	tree, frames, err := a.find(ctx, subject)
	if err != nil {
		return nil, nil, err
	}
	frames = slices.DeleteFunc(frames, func(f *experiment.Frame) bool { return f.Size == 0 })
	if len(frames) == 0 {
		return nil, nil, fmt.Errorf("the experiment does not say where the code of %q is", a.Name)
	}
	slices.SortFunc(frames, func(x, y *experiment.Frame) int {
		return cmp.Or(cmp.Compare(x.Object, y.Object), cmp.Compare(x.Entry, y.Entry))
	})
	frames = slices.CompactFunc(frames, func(x, y *experiment.Frame) bool { return x.Object == y.Object && x.Entry == y.Entry })

	var source listing.Source
	if frames[0].File != "" {
		source, _ = listing.ReadSource(a.candidates(subject, frames[0].File)) // Instructions stand without it.
	}
	type place struct {
		object  string
		address uint64
	}
	var (
		keys    []int
		cells   [][]any
		objects []string
		keyAt   = map[place]int{}    // for every byte, since a caller's address is the last of its call
		hosts   = map[place]string{} // the functions that hold the code, by entry
	)
	for _, frame := range tree.Frames {
		if !frame.Inlined {
			hosts[place{frame.Object, frame.Entry}] = frame.Function
		}
	}
	for _, function := range frames {
		instructions, symbols, err := a.decode(subject, function, tree.InstructionStarts(function.Object))
		if err != nil {
			return nil, nil, fmt.Errorf("cannot disassemble %q: %w", function.Object, err)
		}
		objects = append(objects, function.Object)
		for i, instruction := range instructions {
			keys = append(keys, len(keys)+1)
			for offset := range instruction.Size {
				keyAt[place{function.Object, instruction.Address + offset}] = len(keys)
			}
			line, text := lineIn(symbols[i], function.File), ""
			if i == 0 || line != lineIn(symbols[i-1], function.File) {
				text = strings.TrimSpace(sourceLine(source, line))
			}
			var number any
			if line != 0 {
				number = int64(line)
			}
			cells = append(cells, []any{hosts[place{function.Object, function.Entry}], number, fmt.Sprintf("%#x", instruction.Address), instruction.Text, text})
		}
	}
	t := annotate(tree, profile.Fold(tree, func(f *experiment.Frame) int { return keyAt[place{f.Object, f.Address}] }), keys, a)
	t.Title = "Disassembly of " + a.Name + " in " + strings.Join(slices.Compact(objects), ", ") + subject.selectionCaveat() + subject.timesCaveat()
	t.Columns = append(t.Columns, table.Column{Key: "function"}, table.Column{Key: "line", Title: "Line", Kind: table.Number},
		table.Column{Key: "address", Title: "Address"}, table.Column{Key: "instruction", Title: "Instruction"}, table.Column{Key: "source", Title: "Source"})
	for i := range t.Rows {
		t.Rows[i] = append(t.Rows[i], cells[i]...)
	}
	return t, subject.changedSince(source), nil
}

// lineIn returns the innermost line of a file that gave rise to some code, or 0.
func lineIn(symbol symbolize.Symbol, file string) int {
	for _, frame := range symbol.Frames {
		if frame.File == file {
			return frame.Line
		}
	}
	return 0
}

// decode disassembles the function around a frame, from the first copy of the recorded binary.
func (a Annotation) decode(subject Subject, function *experiment.Frame, starts map[uint64]bool) ([]listing.Instruction, []symbolize.Symbol, error) {
	var builds []experiment.Binary
	for _, run := range subject {
		builds = append(builds, run.Binaries(function.Object)...)
	}
	if builds = slices.Compact(builds); len(builds) != 1 {
		return nil, nil, errors.New("the data do not all come from one build of it")
	}
	var first error
	search := &symbolize.Search{Places: func(recorded string) []string { return a.candidates(subject, recorded) }, Files: a.Search.Files()}
	for _, path := range slices.Concat(search.Places(function.Object), search.Files) {
		object := symbolize.Object{Path: path, BuildID: []byte(builds[0].BuildID), Size: builds[0].Size, ModTime: builds[0].ModTime}
		code, machine, err := symbolize.Code(object, function.Entry, function.Size)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		instructions, err := listing.Decode(machine, code, function.Entry, starts)
		if err != nil {
			return nil, nil, err
		}
		addresses := make([]uint64, len(instructions))
		for i, instruction := range instructions {
			addresses[i] = instruction.Address
		}
		symbols, err := symbolize.NewImage(object, search).Resolve(addresses)
		return instructions, symbols, err
	}
	return nil, nil, fmt.Errorf("%w; say where the recorded binary is with pathmap or addpath", first)
}
