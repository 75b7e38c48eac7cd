package mpi_test

import (
	"regexp"
	"testing"

	"github.com/waitall/waitall/mpi"
)

func sendRoundTheRing(c *mpi.Comm) error {
	return mpi.Ssend(c, []byte{1}, (c.Rank()+1)%c.Size(), 7)
}

func TestPointToPointFailureReports(t *testing.T) {
	for _, test := range []struct {
		ranks int
		body  func(*mpi.Comm) error
		want  string
	}{
		{1000, sendRoundTheRing, `go on\n  ranks 0-999: MPI_Ssend, sending 1 bytes to rank \(own\+1\) mod 1000 with tag 7, ` +
			`in mpi_test.sendRoundTheRing at deadlock_test.go:11\nsent but never received:(\n.*){4}\n  and 996 more$`},
		{2, sendRoundTheRing, `rank 0: .* to rank 1 .*\n  rank 1: .* to rank 0 `},
		{9, func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				return mpi.Send(c, []byte{1}, 1, 2)
			}
			_, err := mpi.Probe(c, 0, 3)
			return err
		}, `rank 0: MPI_Finalize, finished.*\n  ranks 1-8: MPI_Probe, receiving from rank 0 with tag 3, in .*\n.*\n  1 bytes from rank 0 to rank 1 with tag 2$`},
		{1, func(c *mpi.Comm) error {
			request := mpi.SsendInit(c, []byte{1}, 0, 0)
			return mpi.Startall(request, request)
		}, `rank 0: MPI_Startall: request 1 is active already`},
		{1, func(c *mpi.Comm) error {
			request := mpi.BsendInit(c, []byte{1}, 0, 0)
			check(mpi.Free(request))
			return mpi.Start(request)
		}, `rank 0: MPI_Start: request 0 has been freed`},
	} {
		err := mpi.Run(mpi.Config{Ranks: test.ranks, Declared: true}, test.body)
		if err == nil || !regexp.MustCompile(test.want).MatchString(err.Error()) {
			t.Errorf("got %v\nwant %s", err, test.want)
		}
	}
}
