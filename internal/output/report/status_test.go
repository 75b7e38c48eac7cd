package report

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestStatusGroupsARingAndLeavesTheOddRankOut(t *testing.T) {
	const ranks, odd = 40, 7
	var text strings.Builder
	for rank := range ranks {
		if rank == odd {
			fmt.Fprintf(&text, "%d unfinished 1ms main>MPI_Barrier\n", rank)
		} else {
			fmt.Fprintf(&text, "%d unfinished 1ms main>MPI_Recv peer=%d tag=3\n", rank, (rank+ranks-1)%ranks)
		}
	}
	e := experimenttest.Open(t, text.String())
	got, err := Status(t.Context(), run.New(e), true)
	if err != nil {
		t.Fatal(err)
	}
	want := [][]any{
		{"0-6,8-39", "in MPI_Recv, peer rank-1, tag 3; killed or crashed"}, {"", "  called from main"},
		{"7", "in MPI_Barrier; killed or crashed"}, {"", "  called from main"},
	}
	if !reflect.DeepEqual(got.Rows, want) {
		t.Errorf("got %q, want %q", got.Rows, want)
	}
}
