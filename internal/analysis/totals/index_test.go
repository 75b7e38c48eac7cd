package totals_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

// The ranks meet their stacks in different orders, so losing a log renumbers them.
const threeRanks = `
0 call 1ms 2ms main>first>MPI_Send send peer=1 bytes=8
0 call 2ms 4ms main>MPI_Isend send peer=2 bytes=100 request=a
0.2 call 5ms 6ms worker>MPI_Wait cancelled request=a
0 sample 3ms main>first
1 call 1ms 3ms main>second>MPI_Recv receive peer=0 bytes=8
1 polls 3ms 5ms main>MPI_Test count=50 busy=400us
1 call 5ms 6ms main>first>MPI_Send send peer=2 bytes=16
1 sample 5ms main>first>MPI_Send
2 sample 1ms -
2 call 1ms 7ms main>third>MPI_Recv receive peer=1 bytes=16
`

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func indexShare(t *testing.T, path string, share experiment.Share) (damaged int) {
	t.Helper()
	must(experiment.SealShare(path, share))
	return len(must(totals.Index(t.Context(), must(experiment.OpenShare(path, share)), share.Of == 1)))
}

// reading lists every row of the totals, in order, and then the damage. A Keep makes it read the events.
func reading(t *testing.T, path string, fromEvents bool) (lines []string) {
	t.Helper()
	e := must(experiment.Open(path))
	options := attribution.Options{Metrics: attribution.Available(e)}
	if fromEvents {
		options.Keep = func(*experiment.Stream, *experiment.Event) bool { return true }
	}
	for key, values := range must(attribution.Totals(t.Context(), e, options)).All() {
		lines = append(lines, fmt.Sprint(key.Rank, key.Thread, e.Frames(key.Stack), values))
	}
	return append(lines, fmt.Sprint(e.Damage()))
}

func logOf(path string, rank int) string {
	return filepath.Join(path, "logs", fmt.Sprintf("job000-rank%d.sealed", rank))
}

func totalsOf(path string, rank int) string {
	return filepath.Join(path, "index", fmt.Sprintf("job000-rank%d.totals", rank))
}

func changeByte(path string, fromEnd int) {
	data, info := must(os.ReadFile(path)), must(os.Stat(path))
	data[len(data)-fromEnd] ^= 1
	check(os.WriteFile(path, data, 0o600))
	check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestTotalsAreTheSameWhateverHappensToAnIndexedExperiment(t *testing.T) {
	other := experimenttest.Build(t, strings.ReplaceAll(threeRanks, "bytes=16", "bytes=17"))
	indexShare(t, other, experiment.Share{Of: 1})
	for name, change := range map[string]func(path string){
		"nothing":            func(string) {},
		"a log is lost":      func(path string) { check(os.Remove(logOf(path, 0))) },
		"a log is changed":   func(path string) { changeByte(logOf(path, 1), 3) },
		"a log is cut":       func(path string) { check(os.Truncate(logOf(path, 1), must(os.Stat(logOf(path, 1))).Size()-9)) },
		"a log is replaced":  func(path string) { check(os.Rename(logOf(path, 2), logOf(path, 1))) },
		"totals are lost":    func(path string) { check(os.Remove(totalsOf(path, 1))) },
		"totals are changed": func(path string) { changeByte(totalsOf(path, 1), 7) },
		"totals are cut":     func(path string) { check(os.Truncate(totalsOf(path, 1), 100)) },
		"totals are another's": func(path string) {
			check(os.WriteFile(totalsOf(path, 1), must(os.ReadFile(totalsOf(other, 1))), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := experimenttest.Build(t, threeRanks)
			for number := range 2 {
				indexShare(t, path, experiment.Share{Number: number, Of: 2})
			}
			change(path)
			want := reading(t, path, true)
			for range 2 {
				if diff := cmp.Diff(want, reading(t, path, false)); diff != "" {
					t.Error(diff)
				}
				indexShare(t, path, experiment.Share{Of: 1})
			}
		})
	}
}

func TestStoredTotalsStandInForEventsUnlessEventsAreChosen(t *testing.T) {
	path := experimenttest.Build(t, threeRanks)
	indexShare(t, path, experiment.Share{Of: 1})
	for scope, wantRead := range map[run.Scope]bool{{}: false, {Until: time.Hour}: true} {
		r := run.New(must(experiment.Open(path)))
		r.Narrow(scope, 1)
		sum := must(totals.Of(t.Context(), r, totals.Available(r.Experiment))).Sum()
		// Rank 2 waits from 1 ms for a send at 5 ms. A thread's life is known only from its events.
		if read := r.Threads[0].Life.Called; read != wantRead || sum.Get(metrics.MPIDelay) != int64(4*time.Millisecond) || sum.Get(metrics.MPISend) != 2 {
			t.Errorf("scope %q: the events were read: %t; totals %v", scope, read, sum)
		}
	}
}

func TestSharesOfHostsWhoseClocksDriftAddUp(t *testing.T) {
	const span, noon = uint64(100 * time.Second), uint64(1e18)
	path := filepath.Join(t.TempDir(), "test.er")
	check(experiment.Create(path, experiment.Manifest{Settings: experiment.Settings{MPI: true}}))
	for rank, host := range []string{"a", "b"} {
		log := must(wire.Create(filepath.Join(path, "logs", host+".log"), wire.Options{}))
		log.Process(1, 0, host, host, "")
		log.Clock(0, 0, noon)
		log.Clock(3*span, span, noon+span+uint64(rank)*span/20000)
		log.Rank(rank, 2, "", "")
		log.Stream(wire.LaneCalls, wire.OwnRank, 1).Call(log.Site(0, "MPI_Barrier"), 0, 3*span)
		log.Exit(3 * span)
		check(log.Close())
	}
	for number := range 2 {
		indexShare(t, path, experiment.Share{Number: number, Of: 2})
	}
	if got := must(filepath.Glob(filepath.Join(path, "index", "*"))); len(got) != 2 {
		t.Errorf("the index has %q", got)
	}
	if diff := cmp.Diff(reading(t, path, true), reading(t, path, false)); diff != "" {
		t.Error(diff)
	}
}

func TestADamagedLogIsNotIndexed(t *testing.T) {
	path := experimenttest.Build(t, threeRanks)
	changeByte(logOf(path, 1), 3)
	if damaged := indexShare(t, path, experiment.Share{Of: 1}); damaged != 1 {
		t.Errorf("%d processes are said to be damaged, want 1", damaged)
	}
	if got, want := must(filepath.Glob(filepath.Join(path, "index", "*"))), []string{totalsOf(path, 0), totalsOf(path, 2)}; !slices.Equal(got, want) {
		t.Errorf("the index has %q, want %q", got, want)
	}
}
