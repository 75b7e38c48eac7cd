package profile

import (
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

// FunctionName names a frame by its function.
func FunctionName(frame *experiment.Frame) string { return frame.Function }

// LineName names a frame by its function and line.
func LineName(frame *experiment.Frame) string { return frame.Function + lineSuffix(frame) }

func lineSuffix(frame *experiment.Frame) string {
	if frame.Line == 0 {
		return ""
	}
	return fmt.Sprintf(`, line %d in "%s"`, frame.Line, filepath.Base(frame.File))
}

// PCName names a frame by the address of its instruction.
func PCName(frame *experiment.Frame) string {
	switch {
	case frame.Object == "" || frame.Python:
		return LineName(frame)
	case frame.Inlined:
		return fmt.Sprintf("%s, inlined at 0x%08x%s", frame.Function, frame.Address, lineSuffix(frame))
	}
	return fmt.Sprintf("%s + 0x%08x%s", frame.Function, frame.Address-frame.Entry, lineSuffix(frame))
}

// ObjectName names a frame by its executable or library.
func ObjectName(frame *experiment.Frame) string {
	switch {
	case frame.MPI:
		return "<MPI>"
	case frame.Object == "":
		return experiment.UnknownFunction
	}
	return filepath.Base(frame.Object)
}

// Row is one entry of a list.
type Row struct {
	Name                 string
	Exclusive, Inclusive metrics.Vector

	countedUntil Node
}

// Value returns what a column shows. An attributed value is held as Inclusive.
func (r *Row) Value(c metrics.Column) int64 {
	if c.Flavour == metrics.Exclusive {
		return r.Exclusive.Get(c.Metric)
	}
	return r.Inclusive.Get(c.Metric)
}

// List returns the row of the whole program, and one for each name, in the order of Names.
func (t *Tree) List() (total *Row, rows []*Row) {
	rows = make([]*Row, len(t.Names))
	for label, name := range t.Names {
		rows[label] = &Row{Name: name}
	}
	t.fold(rows)
	rows[0].Exclusive = rows[0].Inclusive
	return rows[0], rows[1:]
}

// Fold returns the values by any property of the frames, in rows without names.
func Fold[K comparable](t *Tree, keyOf func(*experiment.Frame) K) map[K]*Row {
	byKey, rows := map[K]*Row{}, []*Row{{}}
	for _, frame := range t.Frames[1:] {
		key := keyOf(frame)
		if byKey[key] == nil {
			byKey[key] = new(Row)
		}
		rows = append(rows, byKey[key])
	}
	t.fold(rows)
	return byKey
}

// fold adds each node to the row of its label; inclusively only if no node above it has that row, so that recursion counts once.
func (t *Tree) fold(rows []*Row) {
	for n := range t.Len() {
		row := rows[t.nodes[n].label]
		if t.hasValues(n) {
			row.Exclusive = row.Exclusive.Plus(t.Exclusive(n))
		}
		if n >= row.countedUntil {
			row.Inclusive, row.countedUntil = row.Inclusive.Plus(t.Inclusive(n)), t.nodes[n].end
		}
	}
}

// Change is the rows of one name in two lists. That of a list that lacks the name is zero.
type Change struct {
	Name       string
	Base, Next *Row
	New, Gone  bool
}

// Compare matches two lists by name.
func Compare(base, next []*Row) []*Change {
	var changes []*Change
	zero, byName := new(Row), map[string]*Change{}
	for _, row := range base {
		byName[row.Name] = &Change{Name: row.Name, Base: row, Next: zero, Gone: true}
		changes = append(changes, byName[row.Name])
	}
	for _, row := range next {
		if change := byName[row.Name]; change != nil {
			change.Next, change.Gone = row, false
		} else {
			changes = append(changes, &Change{Name: row.Name, Base: zero, Next: row, New: true})
		}
	}
	return changes
}

// WithinNoise reports whether two sampled times differ, but by at most two standard errors.
// It takes counts of samples as Poisson, so that a time's variance is the time by the interval.
func WithinNoise(from, to int64, fromInterval, toInterval time.Duration) bool {
	variance := float64(from)*float64(fromInterval) + float64(to)*float64(toInterval)
	return from != to && math.Abs(float64(to-from)) <= 2*math.Sqrt(variance)
}

// InstructionStarts returns the addresses in an object that were sampled, or that calls return to.
func (t *Tree) InstructionStarts(object string) map[uint64]bool {
	starts := map[uint64]bool{}
	for n := Root + 1; n < t.Len(); n++ {
		frame, caller := t.Frame(n), t.Frame(t.Parent(n))
		if frame.Object == object && t.hasValues(n) {
			starts[frame.Address] = true
		}
		if caller.Object == object && !frame.Inlined {
			starts[caller.Address+1] = true
		}
	}
	return starts
}
