// Overlapped computes and makes another call while a non-blocking allreduce goes on.
package main

import (
	"errors"
	"time"

	"github.com/waitall/waitall/mpi"
)

func main() {
	mpi.MainDeclared(func(w *mpi.Comm) error {
		data := make([]byte, 1000)
		w.Compute(time.Duration(w.Rank()) * time.Microsecond)
		request := mpi.Iallreduce(w, data, data, mpi.Sum)
		w.Compute(5 * time.Microsecond)
		sendErr := mpi.Send(w, []byte{}, mpi.ProcNull, 0)
		_, waitErr := mpi.Wait(request)
		return errors.Join(sendErr, waitErr)
	})
}
