package replay_test

import (
	"slices"
	"testing"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestASampleTellsALockFromABarrier(t *testing.T) {
	type state struct {
		waits, locked bool
		idlers        float64
	}
	var got []state
	play(t, replay.New(experimenttest.Open(t, `
		0 sample 1 main ompwork idlers=1
		0 sample 2 main ompwait
		0 sample 3 main ompwait locked=true`)), replay.Listener{Samples: true, Event: func(e *replay.Event) {
		s := e.Sample()
		got = append(got, state{s.Waits, s.Locked, s.Idlers})
	}})
	if want := []state{{idlers: 1}, {waits: true}, {waits: true, locked: true}}; !slices.Equal(got, want) {
		t.Errorf("the samples are %+v, want %+v", got, want)
	}
}
