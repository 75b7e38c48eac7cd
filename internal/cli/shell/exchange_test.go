package shell

import (
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAFilterSeesTheBytesThatAnExchangeReceived(t *testing.T) {
	path := experimenttest.Build(t, `
		0 call 1 2 MPI_Isendrecv post peer=1 request=a
		0 call 2 4 MPI_Wait receive peer=1 bytes=800 request=a
		1 call 3 4 MPI_Send send peer=0 bytes=8`)
	for filter, want := range map[string]string{"BYTES == 8": "8", "BYTES == 800": "0"} {
		printed, _, _ := erprint(t, "-printmode", "csv", "-filters", filter, "-metrics", "e.mpibytesrecv", "-ranks", path)
		if printed != "rank,e.mpibytesrecv\n0,"+want+"\n1,0\n" {
			t.Errorf("%s: want %s bytes in\n%s", filter, want, printed)
		}
	}
}
