package trace

import (
	"slices"
	"testing"
	"time"
)

func TestShifts(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		name, text string
		want       []time.Duration
	}{
		{"none needed", `
			0 call 2 3 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=0`, []time.Duration{0, 0}},
		{"passed along a chain", `
			2 call 5 6 MPI_Send send peer=1
			1 call 1 2 MPI_Recv receive peer=2
			1 call 2 3 MPI_Send send peer=0
			0 call 1 3 MPI_Recv receive peer=1`, []time.Duration{2 * s, 3 * s, 0}},
		{"to a probe", `
			0 call 5 6 MPI_Send send peer=1
			1 call 1 4 MPI_Probe probe peer=0
			1 call 6 7 MPI_Recv receive peer=0`, []time.Duration{0, s}},
		{"drift splits the difference", `
			0 call 5 6 MPI_Send send peer=1
			0 call 6 7 MPI_Recv receive peer=1
			1 call 0 1 MPI_Recv receive peer=0
			1 call 7 8 MPI_Send send peer=0`, []time.Duration{0, 2 * s}},
	} {
		t.Run(c.name, func(t *testing.T) {
			trace := loadText(t, c.text)
			var got []time.Duration
			for _, thread := range trace.Threads {
				got = append(got, thread.Shift)
				recorded := thread.Process.Streams[0].Events()
				for i := 0; recorded.Next(); i++ {
					if was, is := recorded.Event(), thread.Calls[i]; is.Start != was.Start+thread.Shift || is.End != was.End+thread.Shift {
						t.Errorf("%+v became %+v", was, is)
					}
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
