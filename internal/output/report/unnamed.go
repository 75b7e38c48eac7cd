package report

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/metrics"
)

// MostlyUnnamed looks at the totals that reports have used so far. If most of the calls or of the
// CPU time are in functions without names, it returns the object that has the most, and otherwise "".
func MostlyUnnamed(r *run.Run) string {
	var byObject metrics.Table[string]
	objects := make(map[experiment.StackID]string)
	for key, values := range totals.Known(r, metrics.SetOf(metrics.MPICalls, metrics.TotalCPU)).All() {
		if _, known := objects[key.Stack]; !known {
			objects[key.Stack] = unnamedObject(r, key.Stack)
		}
		byObject.Add(objects[key.Stack], values)
	}
	total, values := byObject.Sum(), maps.Collect(byObject.All())
	named := values[""]
	delete(values, "")
	for _, m := range []metrics.Metric{metrics.MPICalls, metrics.TotalCPU} {
		if total.Get(m) > 2*named.Get(m) {
			return slices.MaxFunc(slices.Sorted(maps.Keys(values)), func(a, b string) int {
				x, y := values[a], values[b]
				return cmp.Compare(x.Get(m), y.Get(m))
			})
		}
	}
	return ""
}

// unnamedObject returns the object of a stack's innermost function, other than MPI's and the system's, if that has no name.
func unnamedObject(r *run.Run, stack experiment.StackID) string {
	for ; stack != 0; stack = r.Parent(stack) {
		frame := r.Leaf(stack)[0]
		switch {
		case frame.Object == "" || symbolize.IsSystemRuntime(frame.Object) || experiment.IsPythonLibrary(frame.Object):
		case strings.HasPrefix(frame.Function, symbolize.Nameless) || strings.HasPrefix(frame.Function, filepath.Base(frame.Object)+"+0x"):
			return frame.Object
		default:
			return ""
		}
	}
	return ""
}
