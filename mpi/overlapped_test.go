package mpi_test

import (
	"fmt"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// With no latency, the 1000 bytes take 100 ns. Rank 1 joins after 1 µs.
func TestNonBlockingCollectiveKeepsItsMessagesTimes(t *testing.T) {
	var seen []string
	for _, stream := range record(t, "overlapped").Processes[0].Streams {
		var started experiment.Op
		for cursor := stream.Events(); cursor.Next(); {
			for _, op := range cursor.Event().Ops {
				switch {
				case op.Kind == experiment.OpCollective:
					started = op
				case op.Request != started.Request:
					t.Errorf("%+v is not of %+v", op, started)
				case op.Kind == experiment.OpInnerSend:
					seen = append(seen, fmt.Sprint("sent ", op.Bytes, op.Time))
				case op.Kind == experiment.OpInnerReceive:
					seen = append(seen, fmt.Sprint("got ", op.Bytes, op.Time))
				case op.Kind == experiment.OpDone:
					seen = append(seen, "done")
				}
			}
		}
	}
	expect(t, "[sent 1000 0s got 1000 1.1µs done sent 1000 1µs got 1000 1µs done]", seen)
}
