package counts_test

import (
	"slices"
	"testing"

	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestACancelledSendLeavesNoFlow(t *testing.T) {
	runs := []*run.Run{run.New(experimenttest.Open(t, `
		job ranks=3
		0 call 1 2 MPI_Send send peer=1 bytes=8
		0 call 2 3 MPI_Isend send peer=2 bytes=100 request=a
		0 call 3 4 MPI_Wait cancelled request=a`))}
	matrix, err := counts.MatrixOf(t.Context(), runs, counts.ByReceiver)
	if got := slices.Collect(matrix.Pairs); err != nil || !slices.Equal(got, []counts.Pair{{From: 0, To: 1, Messages: 1, Bytes: 8}}) {
		t.Errorf("the pairs are %v, with the error %v", got, err)
	}
	if got, err := counts.Sizes(t.Context(), runs); err != nil || !slices.Equal(got, []counts.SizeBin{{Least: 8, Most: 15, Messages: 1, Bytes: 8}}) {
		t.Errorf("the sizes are %v, with the error %v", got, err)
	}
}
