package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Folded writes a line for each stack with some of the metric, in order of its text: its functions
// from the root, joined by semicolons, then a space and the value.
func Folded(ctx context.Context, w io.Writer, subject report.Subject, metric metrics.Metric) error {
	tree, err := profile.Of(ctx, subject, metrics.SetOf(metric), func(frame *experiment.Frame) string {
		return strings.ReplaceAll(table.Printable(frame.Function), ";", ":")
	})
	if err != nil {
		return err
	}
	if tree.Len() == 1 {
		subject[0].Note(fmt.Sprintf("the folded stacks are empty, since %v is zero everywhere; -metrics chooses another metric", metric))
	}
	out := bufio.NewWriter(w)
	writeCallees(out, tree, metric, profile.Root, nil)
	return out.Flush()
}

// writeCallees leaves errors to out's Flush.
func writeCallees(out *bufio.Writer, tree *profile.Tree, metric metrics.Metric, caller profile.Node, path []byte) []byte {
	// A callee's own line and the lines under it are sorted apart, since "f2" comes between "f" and "f;g".
	type entry struct {
		text  string
		node  profile.Node
		value int64
	}
	var entries []entry
	for callee := range tree.Children(caller) {
		entries = append(entries, entry{text: tree.Name(callee) + ";", node: callee})
		if own := tree.Exclusive(callee); own.Get(metric) != 0 {
			entries = append(entries, entry{text: tree.Name(callee), value: own.Get(metric)})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.text, b.text) })
	length := len(path)
	for _, e := range entries {
		if path = append(path[:length], e.text...); e.value == 0 {
			path = writeCallees(out, tree, metric, e.node, path)
		} else {
			path = fmt.Appendf(path, " %d\n", e.value)
			_, _ = out.Write(path)
		}
	}
	return path
}
