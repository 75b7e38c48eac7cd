package waiting_test

import (
	"slices"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/waiting"
)

func TestCriticalLegsChangeThreadWhereWaitsEnd(t *testing.T) {
	tr := traceOfText(t, `
		0 call 0 1 main>MPI_Init
		0 call 1 5 main>MPI_Recv receive peer=1
		0 call 8 9 main>MPI_Send send peer=1
		1 call 0 1 main>MPI_Init
		1 call 4 5 main>MPI_Send send peer=0
		1 call 6 10 main>MPI_Recv receive peer=0`)
	want := []waiting.Leg{
		{Thread: 1, End: 4 * time.Second},
		{Thread: 0, Start: 4 * time.Second, End: 8 * time.Second},
		{Thread: 1, Start: 8 * time.Second, End: 10 * time.Second},
	}
	if got := waiting.CriticalLegs(tr, waiting.Find(tr)); !slices.Equal(got, want) {
		t.Errorf("the legs are %v, want %v", got, want)
	}
}
