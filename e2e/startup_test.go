package e2e

import (
	"math"
	"testing"
	"time"
)

func TestWorkBeforeInitBelongsToItsRank(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		launch := mpi.launch(t, 2, mpi.compile(t, "late_init.c"))
		run := mpi.recordWith(t, append([]string{"-p", "hi", "--"}, launch...)...)
		e, own := run.open(t), run.ownTimers(t, "prepare")["prepare"]
		var prepared [2]time.Duration
		for _, process := range e.Processes {
			for _, stream := range process.Streams {
				for cursor := stream.Events(); stream.Samples && cursor.Next(); {
					for _, frame := range e.Frames(cursor.Event().Stack) {
						if frame.Function == "prepare" {
							prepared[stream.Rank] += cursor.Event().Busy
						}
					}
				}
			}
		}
		if prepared[0] != 0 || math.Abs(prepared[1].Seconds()-own) > partSlack {
			t.Errorf("prepare took %v on the two ranks, want 0 and %g s", prepared, own)
		}
	})
}

// The launcher suggests one library, and a script then runs a program of the other, as a singleton.
func TestTheLibraryThatIsLoadedDecides(t *testing.T) {
	all := libraries()
	ours, other := all[0], all[len(all)-1]
	script := `exec env -u PMI_FD -u PMI_RANK -u PMI_SIZE "$0"`
	run := recordIn(t, append(ours.env, other.env...), append([]string{"--"},
		other.launch(t, 1, "sh", "-c", script, ours.compile(t, "late_init.c"))...))
	run.expect(t, table{"main": exchanges(1, 1)})
}
