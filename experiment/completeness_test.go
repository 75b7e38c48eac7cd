package experiment_test

import (
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

func TestAnAbortThatReturnsIsStillAnAbort(t *testing.T) {
	for last, want := range map[string]experiment.Fate{"MPI_Abort": experiment.Aborted, "MPI_Barrier": experiment.Died} {
		path := create(t)
		log, stream := sends(t, path, wire.Options{}, 1)
		stream.Call(log.Site(0, last), 1000, 2000)
		must(t, log.Close())
		e, err := experiment.Open(path)
		must(t, err)
		e.Manifest.End = &experiment.End{ExitStatus: 3}
		e.Processes[0].Exited = false
		if got := e.Fate(e.Processes[0]); got != want {
			t.Errorf("after %s: %v, want %v", last, got, want)
		}
	}
}
