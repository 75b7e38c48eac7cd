package experiment_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

// sealedJob returns the path of a job in which write makes each rank's log.
func sealedJob(t *testing.T, ranks int, write func(log *wire.Log, rank int)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.er")
	must(t, experiment.Create(path, experiment.Manifest{}))
	for rank := range ranks {
		log, err := wire.Create(filepath.Join(path, "logs", fmt.Sprint(rank, ".log")), wire.Options{})
		must(t, err)
		log.Process(rank+2, 1, "host", "clock", "app")
		log.Clock(0, 0, 0)
		log.Rank(rank, ranks, "job", "library")
		write(log, rank)
		must(t, log.Close())
	}
	_, err := experiment.Seal(path)
	must(t, err)
	return path
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // The first leaves what is in pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestRepeatedDefinitionsTakeLittleMemory(t *testing.T) {
	const ranks, each = 16, 5000
	path := sealedJob(t, ranks, func(log *wire.Log, rank int) {
		calls, object := log.Stream(wire.LaneCalls, wire.OwnRank, 1), log.Object(0, 0, "app", nil)
		for address := range uint64(2) {
			log.Symbol(object, address, address, 1, []wire.Level{{Function: fmt.Sprint("f", address)}})
		}
		for range rank { // No two logs have the same identifiers.
			log.Frame(0, object, 0)
		}
		frames := []uint32{0}
		var comm uint32
		for i := range each {
			frames = append(frames, log.Frame(frames[i/2], object, uint64(i%2)))
			comm = log.Comm(uint64(i+2), []int32{3, 1}, nil)
		}
		calls.Send(comm, 0, 0, 8)
		calls.Call(log.Site(frames[3], "MPI_Send"), 1, 2)
	})
	e := open(t, path)
	if e.CommCount() != 1+each || e.StackCount() != 1+each+1 || len(e.Warnings) > 0 {
		t.Fatalf("%d communicators, %d stacks, warnings %q", e.CommCount(), e.StackCount(), e.Warnings)
	}
	for _, process := range e.Processes {
		cursor := process.Streams[0].Events()
		if !cursor.Next() {
			t.Fatal(cursor.Err())
		}
		op, frames := cursor.Event().Ops[0], e.Frames(cursor.Event().Stack)
		if op.Comm != each || op.Peer != 3 || len(frames) != 3 || frames[1].Function != "f0" || frames[2].Function != "f0" {
			t.Errorf("rank %d has %+v at %v", process.Rank, op, frames)
		}
	}
	with := liveBytes()
	runtime.KeepAlive(e)
	// Tables of each log's own would take 4 bytes for a frame and 4 for a communicator.
	if held := with - liveBytes(); held > 4*ranks*each {
		t.Errorf("the experiment holds %d bytes", held)
	}
}

func TestCommunicatorOfSeveralRecordsIsWhole(t *testing.T) {
	members, want := make([]int32, 5000), make([]experiment.Rank, 5000)
	for i := range members { // Each run has two members.
		members[i], want[i] = int32(i%2), experiment.Rank(i%2)
	}
	e := open(t, sealedJob(t, 2, func(log *wire.Log, _ int) { log.Comm(2, members, []int32{1}) }))
	if comm := e.Comm(1); e.CommCount() != 2 || !slices.Equal(comm.Members, want) || !slices.Equal(comm.Remote, []experiment.Rank{1}) {
		t.Errorf("%d communicators; the first has %d members and the remote group %v", e.CommCount(), len(comm.Members), comm.Remote)
	}
}
