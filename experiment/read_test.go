package experiment_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

func create(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.er")
	must(t, experiment.Create(path, experiment.Manifest{}))
	return path
}

func newLog(t testing.TB, path, name string, options wire.Options) *wire.Log {
	t.Helper()
	log, err := wire.Create(filepath.Join(path, "logs", name+".log"), options)
	must(t, err)
	return log
}

// sends writes a log of one rank whose call i sends 8 bytes with tag i%4.
func sends(t testing.TB, path string, options wire.Options, calls int) (*wire.Log, *wire.Stream) {
	t.Helper()
	log := newLog(t, path, "a", options)
	log.Rank(0, 1, "", "")
	site, comm := log.Site(0, "MPI_Send"), log.Comm(wire.WorldKey, []int32{0}, nil)
	stream := log.Stream(wire.LaneCalls, wire.OwnRank, 1)
	for i := range uint64(calls) {
		stream.Send(comm, 0, int32(i%4), 8)
		stream.Call(site, 400*i, 400*i+150+i*i%61)
	}
	return log, stream
}

func count(e *experiment.Experiment) (calls, ops int64) {
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			for cursor := stream.Events(); cursor.Next(); {
				calls += cursor.Event().Count
				ops += int64(len(cursor.Event().Ops))
			}
		}
	}
	return calls, ops
}

func TestCallsSpanChunksAndPollsFold(t *testing.T) {
	for _, unmapped := range []bool{false, true} {
		path := create(t)
		log, stream := sends(t, path, wire.Options{Unmapped: unmapped}, 100_000)
		for range 30_000 {
			stream.Receive(1, 0, 0, 8)
		}
		stream.Call(1, 1e9, 2e9)
		for i := range 6 {
			site := log.Site(0, "MPI_Test")
			for j := range 100 {
				start := uint64(3e9 + 1000*i + 10*j)
				stream.Poll(site, start, start+5)
			}
		}
		stream.Enter(1, 4e9, 1, 0, 9)
		// A mapped log is read while still open, as a kill would leave it.
		if unmapped {
			must(t, log.Close())
		}
		e := open(t, path)
		if calls, ops := count(e); calls != 100_601 || ops != 130_000 || len(e.Validate()) > 0 {
			t.Errorf("unmapped %t: %d calls, %d operations, faults %v", unmapped, calls, ops, e.Validate())
		}
		if call := e.Processes[0].Streams[0].Unfinished; call == nil || call.Start != 4*time.Second || call.Tag != 9 {
			t.Errorf("unmapped %t: unfinished call is %+v", unmapped, call)
		}
		if !unmapped {
			must(t, log.Close())
		}
	}
}

func TestSizeLimit(t *testing.T) {
	path := create(t)
	log, _ := sends(t, path, wire.Options{Limit: 20_000}, 10_000)
	if err := log.Close(); !errors.Is(err, wire.ErrLimit) {
		t.Errorf("Close returned %v", err)
	}
	e := open(t, path)
	if calls, ops := count(e); calls == 0 || calls != ops || e.Processes[0].Stopped != "size limit" || len(e.Warnings) != 2 {
		t.Errorf("%d calls, %d operations, warnings %v", calls, ops, e.Warnings)
	}
}

func TestClocksAndJobs(t *testing.T) {
	path := create(t)
	for _, p := range []struct {
		name, clock     string
		rank            int
		monotonic, real uint64
	}{{"a", "x", 0, 500, 9000}, {"b", "x", 1, 600, 7}, {"c", "y", 0, 1, 9300}} {
		log := newLog(t, path, p.name, wire.Options{})
		log.Process(1, 0, "", p.clock, "")
		log.Clock(1<<50, p.monotonic, p.real)
		log.Clock(1<<50+3e9, p.monotonic+1e9, 0)
		log.Rank(p.rank, 2, "", "")
		log.Exit(1<<50 + 30)
		must(t, log.Close())
	}
	must(t, newLog(t, path, "shell", wire.Options{}).Close())
	e := open(t, path)
	var got []int
	for _, p := range e.Processes {
		got = append(got, p.Job, int(p.Rank), int(p.End))
	}
	if want := []int{0, 0, 10, 0, 1, 110, 1, 0, 310}; !slices.Equal(got, want) || len(e.Others) != 1 {
		t.Errorf("job, rank and end are %v, want %v; %d others", got, want, len(e.Others))
	}
	if len(e.Damage()) != 1 || !strings.HasSuffix(e.Damage()[0].Error(), "1 of the 2 ranks of job 2: 1") {
		t.Errorf("warnings are %q", e.Warnings)
	}
}

func TestOpenRefuses(t *testing.T) {
	newer := create(t)
	manifest := filepath.Join(newer, "manifest.json")
	must(t, os.WriteFile(manifest, []byte(`{"format": 99, "command": 1}`), 0o600))
	for path, want := range map[string]string{
		newer: "newer", newer + "x": "no experiment at", t.TempDir(): "has no manifest.json", manifest: "it is a file",
	} {
		if _, err := experiment.Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := experiment.Create(newer, experiment.Manifest{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating twice returned %v", err)
	}
}

func BenchmarkCursor(b *testing.B) {
	const calls = 1_000_000
	path := create(b)
	log, _ := sends(b, path, wire.Options{}, calls)
	must(b, log.Close())
	read := func(b *testing.B) {
		e := open(b, path)
		for b.Loop() {
			count(e)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/calls, "ns/call")
	}
	b.Run("raw", read)
	_, err := experiment.Seal(path)
	must(b, err)
	b.Run("sealed", read)
}
