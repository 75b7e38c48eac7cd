package perfetto_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/export/perfetto"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

const lateSenders = `
variable queue class=level
0   call 0ms 1ms main>MPI_Irecv post request=a
0   call 1ms 2ms main>MPI_Irecv post peer=2 request=b
0   call 2ms 9ms main@a.c:7>MPI_Waitall receive peer=1 tag=5 bytes=8 request=a receive peer=2 bytes=16 request=b reading variable=queue value=2.5
1   call 3ms 4ms main>MPI_Send send peer=0 tag=5 bytes=8
2.2 call 6ms 7ms work>MPI_Send send peer=0 bytes=16
`

func open(t *testing.T, text string) report.Subject {
	t.Helper()
	return report.Subject{run.New(experimenttest.Open(t, text))}
}

func shown(t *testing.T, subject report.Subject) *viewer {
	t.Helper()
	var data bytes.Buffer
	check(t, perfetto.Write(t.Context(), &data, subject))
	return view(t, decode(t, data.Bytes()))
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCallsWaitsFlowsAndCounters(t *testing.T) {
	v := shown(t, open(t, lateSenders))
	expect(t, v.tracks, "run/rank 0", "rank 0/rank 0 bytes received", "rank 0/rank 0 queue", "run/rank 1", "rank 1/rank 1 bytes sent",
		"run/rank 2", "rank 2/rank 2 thread 2", "rank 2/rank 2 thread 2 bytes sent")
	expect(t, v.lines["rank 0"][4:],
		"2ms begin MPI_Waitall main@a.c:7>MPI_Waitall receive((peer=1 tag=5 bytes=8) (peer=2 tag=0 bytes=16))",
		"2ms begin waiting for sender wait_ns=4000000 late_rank=2", "6ms end",
		"9ms instant message peer=1 tag=5 bytes=8", "9ms instant message peer=2 tag=0 bytes=16", "9ms end")
	expect(t, v.arrows, "rank 1 3ms -> rank 0 9ms", "rank 2 thread 2 6ms -> rank 0 9ms")
	expect(t, v.lines["rank 0 bytes received"], "9ms = 24")
	expect(t, v.lines["rank 0 queue"], "9ms = 2.5")
}

func TestSelectionsLeaveNoFlowWithOneEnd(t *testing.T) {
	subject := open(t, lateSenders)
	subject.Narrow(run.Selection{{0, 1}}, run.Scope{}, run.FrameView{})
	expect(t, shown(t, subject).arrows, "rank 1 3ms -> rank 0 9ms")

	subject.Narrow(nil, run.Scope{From: 2 * time.Millisecond, Until: 5 * time.Millisecond}, run.FrameView{})
	expect(t, shown(t, subject).arrows, "rank 1 3ms -> rank 0 9ms")

	large, err := filter.Parse("BYTES > 8")
	check(t, err)
	subject.Narrow(nil, run.Scope{Filter: large}, run.FrameView{})
	v := shown(t, subject)
	expect(t, v.arrows, "rank 2 thread 2 6ms -> rank 0 9ms")
	expect(t, v.lines["rank 0 bytes received"], "9ms = 16")
	expect(t, v.lines["rank 1"])
}

func TestExperimentsKeepTheirFlowsApart(t *testing.T) {
	const early, late = "rank 1 3ms -> rank 0 9ms", "rank 2 thread 2 6ms -> rank 0 9ms"
	expect(t, shown(t, append(open(t, lateSenders), open(t, lateSenders)...)).arrows, early, late, early, late)
}

func TestOverlappingPollsGetTracksOfTheirOwn(t *testing.T) {
	v := shown(t, open(t, `
0 polls 1ms 5ms a>MPI_Test count=3 busy=1ms
0 polls 2ms 6ms b>MPI_Iprobe count=4 busy=2ms
0 call  6ms 7ms a>MPI_Wtime`))
	expect(t, v.lines["rank 0"], "1ms begin MPI_Test a>MPI_Test polls=3 busy_ns=1000000", "5ms end", "6ms begin MPI_Wtime a>MPI_Wtime", "7ms end")
	expect(t, v.lines["rank 0 overlap 1"], "2ms begin MPI_Iprobe b>MPI_Iprobe polls=4 busy_ns=2000000", "6ms end")
}

func TestACancelledSendIsNotCountedAndAnUnfinishedCallStaysOpen(t *testing.T) {
	v := shown(t, open(t, `
0 call 1ms 2ms main>MPI_Isend send peer=1 bytes=100 request=a
0 call 2ms 3ms main>MPI_Wait cancelled request=a
0 call 3ms 4ms main>MPI_Send send peer=1 bytes=8
1 unfinished 2ms main>MPI_Recv peer=0 tag=1`))
	expect(t, v.lines["rank 0 bytes sent"], "3ms = 8")
	expect(t, v.lines["rank 1"], "2ms begin MPI_Recv main>MPI_Recv peer=0")
}

func TestAClockProfileAloneShowsSamplesWithTheirNamesAsText(t *testing.T) {
	v := shown(t, open(t, "settings mpi=false\n"+`0 sample 1ms "</script><b>\xff"`))
	expect(t, v.lines["rank 0 samples"], "1ms instant </script><b>\ufffd </script><b>\ufffd cpu_ns=10000000")
}

type refusingWriter struct{ offered int }

func (w *refusingWriter) Write(p []byte) (int, error) {
	w.offered += len(p)
	return 0, io.ErrClosedPipe
}

func TestWritingStreamsAndStopsAtAnError(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "0 call %dms %dms main>MPI_Wtime\n", i, i+1)
	}
	subject, w := open(t, text.String()), new(refusingWriter)
	if err := perfetto.Write(t.Context(), w, subject); !errors.Is(err, io.ErrClosedPipe) || w.offered > 1<<16 {
		t.Errorf("got %v after %d bytes", err, w.offered)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := perfetto.Write(ctx, io.Discard, subject); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTimeThatIsNotComputingHasSlicesOfItsOwn(t *testing.T) {
	v := shown(t, open(t, `
0   sample 10ms main>save cpu=0 sleep time=10ms
0   sample 10ms main>save cpu=0 sleep time=10ms
0   sample 40ms main>solve cpu=15ms waitcpu time=5ms ompwork leader=1
0   sample 50ms main>save cpu=0 sleep time=10ms
0.2 sample 30ms idle cpu=10ms ompwait leader=1
0.2 sample 50ms idle cpu=0 sleep time=20ms ompwait leader=1`))
	expect(t, v.lines["rank 0 samples"], "40ms instant solve main>solve cpu_ns=15000000 ompwork_ns=20000000")
	expect(t, v.lines["rank 0 blocked"], "0s begin save main>save sleep_ns=20000000", "20ms end", "40ms begin save main>save sleep_ns=10000000", "50ms end")
	expect(t, v.lines["rank 0 waiting for a core"], "35ms begin solve main>solve waitcpu_ns=5000000", "40ms end")
	expect(t, v.lines["rank 0 thread 2 OpenMP wait"], "20ms begin idle idle ompwait_ns=30000000", "50ms end")
}
