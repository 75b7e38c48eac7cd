package experiment_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestMarksOfRequestsAndTalliesAreReadBack(t *testing.T) {
	e := experimenttest.Open(t, `
		comm odd members=3,1
		neighbours odd rank=1 sources=3
		1   unrecorded 0 0 skipped-sends peer=3 tag=4 count=5 skipped-receives peer=0 count=6 skipped-collectives count=7
		1   call 1 2 MPI_Startall send peer=0 request=a buffered request=a send peer=0 request=b partitioned request=b count=9
		1.2 call 3 4 MPI_Pready ready request=b`)
	var text strings.Builder
	if err := e.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"skipped-sends peer=3 tag=4 count=5 skipped-receives peer=0 tag=0 count=6 skipped-collectives peer=any tag=any count=7",
		"buffered request=1.1", "partitioned count=9 request=1.2", "MPI_Pready ready request=1.2",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &text)
		}
	}
	neighbours := e.Processes[1].Neighbours
	if len(neighbours) != 1 {
		t.Errorf("the neighbours are %v, want those of one communicator", neighbours)
	}
	for _, sources := range neighbours {
		if !slices.Equal(sources, []experiment.Rank{3}) {
			t.Errorf("the sources are %v, want rank 3", sources)
		}
	}
	if faults := e.Validate(); len(faults) > 0 {
		t.Error(faults)
	}
}
