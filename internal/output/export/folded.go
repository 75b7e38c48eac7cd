package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Folded writes a line for each stack with some of the metric: its functions from the root,
// joined by semicolons, then a space and the value.
func Folded(ctx context.Context, w io.Writer, subject report.Subject, metric metrics.Metric) error {
	stacks, err := subject.Stacks(ctx, metrics.SetOf(metric))
	if err != nil {
		return err
	}
	values := map[string]int64{}
	for _, stack := range stacks {
		if value := stack.Values.Get(metric); value != 0 {
			var names []string
			for _, frame := range slices.Backward(stack.Frames) {
				names = append(names, strings.ReplaceAll(table.Printable(frame.Function), ";", ":"))
			}
			values[strings.Join(names, ";")] += value
		}
	}
	out := bufio.NewWriter(w)
	for _, stack := range slices.Sorted(maps.Keys(values)) {
		if _, err := fmt.Fprintln(out, stack, values[stack]); err != nil {
			return err
		}
	}
	return out.Flush()
}
