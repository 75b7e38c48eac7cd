package status

import (
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAWaitShowsOnlyTheRequestsThatAreStillActive(t *testing.T) {
	_, threads, err := Of(t.Context(), run.New(experimenttest.Open(t, `job ranks=2
0   call 1ms 2ms main>MPI_Irecv post peer=1 tag=1 request=a
0   call 2ms 3ms main>MPI_Irecv post peer=1 tag=2 request=b
0   unfinished 4ms main>MPI_Wait
0.2 call 5ms 9ms other>MPI_Wait receive peer=1 tag=1 request=a
1   call 1ms 2ms main>MPI_Send send peer=0 tag=1`)))
	if err != nil || len(threads) != 3 {
		t.Fatalf("got %+v, %v", threads, err)
	}
	if got := threads[0]; got.State != InCall || got.Length != 5*time.Millisecond || len(got.Open) != 1 || got.Open[0].Tag != 2 {
		t.Errorf("the waiting thread is %+v", got)
	}
	if threads[1].State != Outside || threads[2].State != Finished {
		t.Errorf("the others are %+v", threads[1:])
	}
}
