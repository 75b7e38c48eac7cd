package shell

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

// One small log may claim this many ranks, so no report may need room for every pair of them.
func TestLargestClaimOfRanksIsReported(t *testing.T) {
	const ranks, mostAllocated = 1 << 16, 500 << 20
	path, out := filepath.Join(t.TempDir(), "a.er"), filepath.Join(t.TempDir(), "out")
	noError(t, experiment.Create(path, experiment.Manifest{Settings: experiment.Settings{Interval: time.Millisecond, MPI: true, Inside: true}}))
	log, err := wire.Create(filepath.Join(path, "logs", "a.log"), wire.Options{})
	noError(t, err)
	world := make([]int32, ranks)
	for i := range world {
		world[i] = int32(i)
	}
	log.Rank(0, ranks, "", "")
	log.Inside(0, "")
	comm, calls := log.Comm(wire.WorldKey, world, nil), log.Stream(wire.LaneCalls, wire.OwnRank, 1)
	calls.Send(comm, ranks-1, 0, 8)
	calls.Call(log.Site(0, "MPI_Send"), 1, 2)
	barrier := log.Site(0, "MPI_Barrier")
	for i := range uint64(1000) {
		calls.Collective(comm, wire.PatternAllToAll, wire.None, 0)
		calls.Call(barrier, 3+i, 4+i)
	}
	noError(t, log.Close())
	for report := range strings.SplitSeq("-ranks,-matrix,-messages,-diagnose,-verify,-status,-balance,-collectives,-html "+out+",-perfetto "+out+"2,-otf2 "+out+"3", ",") {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, said, _ := erprint(t, append(strings.SplitN(report, " ", 2), path)...)
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if allocated > mostAllocated || !strings.Contains(said, "no log for 65535 of the 65536 ranks") {
			t.Errorf("%s allocated %d MiB, and said %s", report, allocated>>20, said)
		}
	}
}
