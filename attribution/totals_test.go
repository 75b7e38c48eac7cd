package attribution_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func open(t testing.TB, text string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Open(experimenttest.Build(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestCheckAndIndex(t *testing.T) {
	e := open(t, "0 call 1ms 2ms main>MPI_Send send peer=0 bytes=8\n0 call 2ms 3ms main>MPI_Recv receive peer=0 bytes=8")
	if err := attribution.Check(e, metrics.Inner()); err == nil || !strings.Contains(err.Error(), "--inside") {
		t.Errorf("of metrics that were not recorded, Check says: %v", err)
	}
	if err := attribution.Check(e, metrics.Matched()); err != nil {
		t.Error(err)
	}
	if damaged, err := attribution.Index(t.Context(), e); err != nil || len(damaged) > 0 {
		t.Fatalf("Index finds %d damaged processes: %v", len(damaged), err)
	}
	if stored, err := filepath.Glob(filepath.Join(e.Path, "index", "*.totals")); len(stored) != 1 {
		t.Errorf("the index of one process is %q: %v", stored, err)
	}
}

// expect checks lines of the form "function column value".
func expect(t *testing.T, text string, options attribution.Options, want ...string) {
	t.Helper()
	e := open(t, text)
	options.Metrics = metrics.All() &^ metrics.Inner()
	totals, err := attribution.Totals(t.Context(), e, options)
	if err != nil {
		t.Fatal(err)
	}
	view := attribution.Fold(attribution.Stacks(e, totals), func(f experiment.Frame) string { return f.Function })
	for _, line := range want {
		words := strings.Fields(line)
		spec, err := metrics.ParseSpec(words[1], 0)
		if err != nil {
			t.Fatal(err)
		}
		values, known := view.Inclusive.Get(words[0])
		if spec[0].Flavour == metrics.Exclusive {
			values, _ = view.Exclusive.Get(words[0])
		}
		if words[0] == "<Total>" {
			values, known = view.Total, true
		}
		if got := fmt.Sprint(values.Get(spec[0].Metric)); !known || got != words[2] {
			t.Errorf("want %s, got %s (listed: %v)", line, got, known)
		}
	}
}

func TestReceivesGoToTheCallThatCompletesThem(t *testing.T) {
	expect(t, `
		0 call 1ms 2ms main>post>MPI_Irecv post request=a
		0 call 2ms 3ms main>post>MPI_Irecv post request=b
		0 polls 3ms 5ms main>MPI_Test count=50 busy=1ms
		0.2 call 5ms 6ms worker>MPI_Waitall receive peer=1 bytes=5000000000 request=a receive peer=1 request=b
		1 call 1ms 2ms main>MPI_Bcast collective inner-send peer=0 bytes=8
		1 unrecorded 3ms 3ms send peer=0 bytes=1`, attribution.Options{},
		"MPI_Waitall e.mpireceive 2", "worker i.mpibytesrecv 5000000000", "worker e.mpireceive 0", "post i.mpireceive 0",
		"<Total> e.mpisend 0", "<Total> e.mpicalls 54", "<Total> e.mpiother 53", "<Total> e.mpitime 5000000")
}

const withdrawals = `
	0 call 1ms 2ms main>both>MPI_Startall send peer=1 bytes=1 request=a send peer=1 bytes=2 request=b
	0 call 2ms 3ms main>one>MPI_Startall send peer=1 bytes=4 request=c send peer=1 bytes=8 request=d
	0 call 3ms 4ms main>MPI_Isend send peer=1 bytes=16 request=e
	0 call 4ms 5ms main>MPI_Request_free freed request=e
	0 call 5ms 6ms main>MPI_Wait cancelled request=a
	0.2 call 6ms 7ms worker>MPI_Waitall failed request=b cancelled request=c done request=d
	1 call 1ms 2ms main>other>MPI_Isend send peer=0 bytes=32 request=a`

func TestWithdrawnSendsAreTakenBack(t *testing.T) {
	expect(t, withdrawals, attribution.Options{},
		"both i.mpisend 0", "both i.mpiother 1", "one i.mpibytessent 8", "one i.mpiother 0", "other i.mpisend 1",
		"<Total> e.mpisend 3", "<Total> e.mpibytessent 56", "<Total> e.mpicalls 7")
}

func TestAFilterDoesNotHideACancellation(t *testing.T) {
	firstThread := func(s *experiment.Stream, _ *experiment.Event) bool { return s.Rank == 0 && s.Thread == 1 }
	expect(t, withdrawals, attribution.Options{Keep: firstThread}, "<Total> e.mpibytessent 24", "<Total> e.mpicalls 5")
}

func TestRecursionCountsOnce(t *testing.T) {
	expect(t, `
		0 call 1ms 2ms main>f>g>f>MPI_Send send peer=0
		0 sample 3ms main>f>g>f cpu=7ns
		0 sample 4ms - cpu=2ns`, attribution.Options{},
		"f i.mpisend 1", "f i.totalcpu 7", "f e.totalcpu 7", "g e.totalcpu 0", "<Unknown> e.totalcpu 2", "<Total> e.mpicalls 1")
}
