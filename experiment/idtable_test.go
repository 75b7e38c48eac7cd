package experiment

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIDTableGivesBackAnyValues(t *testing.T) {
	random, shared := rand.New(rand.NewPCG(1, 2)), idPatterns{}
	for _, size := range []int{0, 1, idsPerPage - 1, idsPerPage, idsPerPage + 1, 1000} {
		values := make([]StackID, size)
		for i := range values {
			values[i] = StackID(random.Uint32() * random.Uint32N(2))
		}
		table := newIDTable(values, shared)
		if got := slices.Collect(table.all); !slices.Equal(got, values) || table.at(uint64(size)) != 0 {
			t.Errorf("a table of %d gives %v and then %d, want %v and 0", size, got, table.at(uint64(size)), values)
		}
	}
}

func TestShiftedIDTablesShareOnePattern(t *testing.T) {
	shared := idPatterns{}
	for shift := range 10 {
		values := make([]CommID, 5*idsPerPage)
		for i := range values {
			values[i] = CommID(shift + i)
		}
		newIDTable(values, shared)
	}
	if len(shared) != 1 {
		t.Errorf("%d patterns, want 1", len(shared))
	}
}
