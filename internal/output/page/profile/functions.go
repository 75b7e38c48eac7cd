package profile

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/report"
)

// functions is the function list, with <Total> first. Its values are exact however the tree is folded.
type functions struct {
	Names     []string `json:"names"`
	Exclusive []values `json:"exclusive"`
	// Inclusive is nil where it equals Exclusive.
	Inclusive []values `json:"inclusive"`
	// Omitted counts the smallest functions, for which there was no room.
	Omitted int `json:"omitted"`
}

// listFunctions returns the heaviest functions that fit, and the place of each in the list.
func listFunctions(stacks []attribution.Stack, scale *scale, budget int) (functions, map[string]int) {
	view := attribution.Fold(stacks, func(frame experiment.Frame) string { return frame.Function })
	type ranked struct {
		name   string
		weight float64
	}
	var order []ranked
	for name, inclusive := range view.Inclusive.All() {
		if weight := scale.weight(inclusive); weight > 0 {
			order = append(order, ranked{name, weight})
		}
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.name, b.name)) })

	all := functions{Names: []string{report.TotalName}, Exclusive: []values{scale.encode(view.Total)}, Inclusive: []values{nil}}
	for _, function := range order {
		exclusive, _ := view.Exclusive.Get(function.name)
		inclusive, _ := view.Inclusive.Get(function.name)
		var more values
		if inclusive != exclusive {
			more = scale.encode(inclusive)
		}
		all.Names = append(all.Names, clipName(function.name))
		all.Exclusive, all.Inclusive = append(all.Exclusive, scale.encode(exclusive)), append(all.Inclusive, more)
	}
	kept := fit(len(all.Names), budget, func(n int) functions {
		return functions{all.Names[:n], all.Exclusive[:n], all.Inclusive[:n], len(all.Names) - n}
	})
	index := map[string]int{}
	for i, function := range order[:len(kept.Names)-1] {
		index[function.name] = i + 1
	}
	return kept, index
}

// clipName keeps clipped names distinct, since a diff matches functions by name.
func clipName(name string) string {
	if len(name) <= longestText {
		return name
	}
	return fmt.Sprintf("%s #%08x", clip(name, longestText), crc32.ChecksumIEEE([]byte(name)))
}
