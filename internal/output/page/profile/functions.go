package profile

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	calls "github.com/waitall/waitall/internal/analysis/profile"
)

// functions is the function list, with <Total> first. Its values are exact however the tree is folded.
type functions struct {
	Names     []string `json:"names"`
	Exclusive []values `json:"exclusive"`
	// Inclusive is nil where it equals Exclusive.
	Inclusive []*values `json:"inclusive"`
	// Omitted counts the smallest functions, for which there was no room.
	Omitted int `json:"omitted"`
}

// listFunctions returns the heaviest functions that fit, and the place of each in the list.
func listFunctions(byFunction *calls.Tree, scale *scale, budget int) (functions, map[string]int) {
	total, order := byFunction.List()
	weights := make(map[*calls.Row]float64, len(order))
	for _, function := range order {
		weights[function] = scale.weight(function.Inclusive)
	}
	slices.SortFunc(order, func(a, b *calls.Row) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(a.Name, b.Name))
	})

	var all functions
	for _, function := range slices.Concat([]*calls.Row{total}, order) {
		var more *values
		if function.Inclusive != function.Exclusive {
			more = new(scale.encode(function.Inclusive))
		}
		all.Names = append(all.Names, clipName(function.Name))
		all.Exclusive, all.Inclusive = append(all.Exclusive, scale.encode(function.Exclusive)), append(all.Inclusive, more)
	}
	kept := fit(len(all.Names), budget, func(n int) functions {
		return functions{all.Names[:n], all.Exclusive[:n], all.Inclusive[:n], len(all.Names) - n}
	})
	index := map[string]int{}
	for i, function := range order[:len(kept.Names)-1] {
		index[function.Name] = i + 1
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
