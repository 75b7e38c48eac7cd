package otf2_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/export/otf2"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/internal/testing/otf2test"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, text string) report.Subject {
	t.Helper()
	return report.Subject{run.New(experimenttest.Open(t, text))}
}

func written(t *testing.T, subject report.Subject) (folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "trace")
	check(t, otf2.Write(t.Context(), folder, subject))
	return folder
}

func read(t *testing.T, subject report.Subject) otf2test.Trace {
	t.Helper()
	return otf2test.Read(t, written(t, subject))[0]
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expect compares a thread's events with some lines.
func expect(t *testing.T, got []string, want string) {
	t.Helper()
	same(t, "events", got, strings.Split(strings.ReplaceAll(strings.TrimSpace(want), "\t", ""), "\n"))
}

func operations(events []string) []string {
	return slices.DeleteFunc(events, func(e string) bool { return strings.Contains(e, " Enter ") || strings.Contains(e, " Leave ") })
}

func matrix(t *testing.T, subject report.Subject) map[string]otf2test.Flow {
	t.Helper()
	m, err := counts.MatrixOf(t.Context(), subject, counts.ByReceiver)
	check(t, err)
	flows := map[string]otf2test.Flow{}
	for pair := range m.Pairs {
		flows[fmt.Sprintf("rank %d>rank %d", pair.From, pair.To)] = otf2test.Flow{Messages: pair.Messages, Bytes: pair.Bytes}
	}
	return flows
}

func TestRandomRunsReadBackAsTheirMessages(t *testing.T) {
	const from, until = 100 * time.Millisecond, 400 * time.Millisecond
	var folders []string
	var sent, received []map[string]otf2test.Flow
	for seed := range 12 {
		text, exchanges := experimenttest.Random{Seed: uint64(seed), Ranks: 2 + seed%5, Steps: 60, Polls: true}.Text()
		subject, ranks, scope := open(t, text), run.Selection(nil), run.Scope{}
		switch seed % 3 {
		case 1:
			ranks = run.Selection{{1, 1}}
		case 2:
			scope = run.Scope{From: from, Until: until}
		}
		subject.Narrow(ranks, scope, run.FrameView{})
		sends, receives := map[string]otf2test.Flow{}, map[string]otf2test.Flow{}
		for _, m := range exchanges {
			add := func(flows map[string]otf2test.Flow, rank int) {
				if pair := fmt.Sprintf("rank %d>rank %d", m.From, m.To); ranks.Has(experiment.Rank(rank)) && (scope.From == 0 || m.Sent >= from && m.Sent < until) {
					flows[pair] = otf2test.Flow{Messages: flows[pair].Messages + 1, Bytes: flows[pair].Bytes + m.Bytes}
				}
			}
			add(sends, m.From)
			add(receives, m.To)
		}
		same(t, fmt.Sprint("the matrix of seed ", seed), matrix(t, subject), sends)
		folders, sent, received = append(folders, written(t, subject)), append(sent, sends), append(received, receives)
	}
	for seed, trace := range otf2test.Read(t, folders...) {
		same(t, fmt.Sprint("the sends of seed ", seed), trace.Sent, sent[seed])
		if seed%3 != 2 { // An Exchange does not say when its receiving call began.
			same(t, fmt.Sprint("the receives of seed ", seed), trace.Received, received[seed])
			same(t, fmt.Sprint("the open requests of seed ", seed), trace.OpenRequests, 0)
		}
	}
}

func TestCallsSamplesAndPollsNest(t *testing.T) {
	t.Parallel()
	trace := read(t, open(t, `
		0   call   1ms 2ms main@a.c:3>halo@a.c:9>MPI_Barrier
		0   call   6ms 9ms main@a.c:5>halo@a.c:9>MPI_Barrier
		0   polls  10ms 20ms main>MPI_Test count=50 busy=2ms
		0   polls  11ms 19ms main>MPI_Iprobe count=40 busy=1ms
		0   sample 5ms main@a.c:4>+solve@b.c:7 cpu=5ms
		0   sample 8ms main@a.c:5>halo@a.c:9>MPI_Barrier cpu=2ms waitcpu time=1ms
		0   sample 9500us main>MPI_Barrier cpu=1ms
		0   sample 14ms main>work cpu=3ms
		0.2 sample 4ms "new\nline" cpu=0 sleep time=3ms`))
	expect(t, trace.Events["rank 0 thread 1"], `
		1 Enter main
		1 Enter halo
		1 Enter MPI_Barrier main@a.c:3>halo@a.c:9>MPI_Barrier
		2 Leave MPI_Barrier
		2 Leave halo
		2 Enter solve
		5 Metric totalcpu=5000000 main@a.c:4>solve@b.c:7
		5 Leave solve
		6 Enter halo
		6 Enter MPI_Barrier main@a.c:5>halo@a.c:9>MPI_Barrier
		8 Metric totalcpu=2000000 main@a.c:5>halo@a.c:9>MPI_Barrier
		8 Metric waitcpu=1000000 main@a.c:5>halo@a.c:9>MPI_Barrier
		9 Leave MPI_Barrier
		9.5 Metric totalcpu=1000000 main>MPI_Barrier
		9.5 Leave halo
		11 Enter work
		14 Metric totalcpu=3000000 main>work
		14 Leave work
		14 Enter MPI_Test main>MPI_Test polls=50 busy_ns=2000000
		16 Leave MPI_Test
		16 Enter MPI_Iprobe main>MPI_Iprobe polls=40 busy_ns=1000000
		17 Leave MPI_Iprobe
		17 Leave main`)
	expect(t, trace.Events["rank 0 thread 2"], `
		1 Enter new\nline
		4 Metric sleep=3000000 new\nline
		4 Leave new\nline`)
}

func TestRequestsAndCollectives(t *testing.T) {
	t.Parallel()
	trace := read(t, open(t, `
		comm back members=2,0
		comm bridge members=0 remote=2,1
		0 call 0ms 1ms MPI_Isend send comm=back peer=2 tag=7 bytes=5000000000 request=a
		0 call 1ms 2ms MPI_Isend send peer=1 bytes=8 request=cancelled
		0 call 2ms 3ms MPI_Irecv post request=unneeded
		0 call 3ms 4ms MPI_Irecv post comm=bridge request=b
		0 call 4ms 5ms MPI_Ibcast collective comm=back pattern=root-to-all root=2 bytes=16 request=c
		0 call 5ms 9ms MPI_Waitall done request=a cancelled request=cancelled cancelled request=unneeded receive comm=bridge peer=1 tag=3 bytes=4 request=b done request=c
		0 call 9ms 10ms MPI_Reduce_scatter_block collective bytes=24
		0 call 10ms 11ms MPI_Comm_dup collective
		1 call 1ms 2ms MPI_Send send comm=bridge peer=0 tag=3 bytes=4
		2 call 1ms 2ms MPI_Recv receive comm=back peer=0 tag=7 bytes=5000000000`))
	expect(t, operations(trace.Events["rank 0 thread 1"]), `
		0 MpiIsend comm 1 receiver=0 tag=7 length=5000000000
		2 MpiIrecvRequest
		3 MpiIrecvRequest
		4 NonBlockingCollectiveRequest
		9 MpiIsendComplete
		9 MpiRequestCancelled
		9 MpiIrecv intercomm 3 sender=2 tag=3 length=4
		9 NonBlockingCollectiveComplete comm 1 BCAST root=0 sent=0 received=16
		9 MpiCollectiveBegin
		10 MpiCollectiveEnd MPI_COMM_WORLD REDUCE_SCATTER_BLOCK sent=24 received=0
		10 MpiCollectiveBegin
		11 MpiCollectiveEnd MPI_COMM_WORLD CREATE_HANDLE sent=0 received=0`)
	same(t, "receives", trace.Received, trace.Sent)
	same(t, "the intercommunicator", trace.Comms["intercomm 3"], []string{"rank 0", "rank 2", "rank 1"})
}

func TestAStuckCallLastsAsLongAsItsJob(t *testing.T) {
	t.Parallel()
	trace := read(t, open(t, `
		0 unfinished 2ms main>MPI_Recv peer=1
		0 sample 5ms main>MPI_Recv cpu=3ms
		1 sample 9ms main>spin cpu=9ms`))
	expect(t, trace.Events["rank 0 thread 1"], `
		2 Enter main
		2 Enter MPI_Recv main>MPI_Recv unfinished=1
		5 Metric totalcpu=3000000 main>MPI_Recv
		9 Leave MPI_Recv
		9 Leave main`)
}

func TestNoReceiveIsLeftToPairWithAnothersSend(t *testing.T) {
	t.Parallel()
	const receives = `
		1 call 3ms 4ms MPI_Recv receive peer=0 bytes=1
		1 call 6ms 7ms MPI_Recv receive peer=0 bytes=2
		0 call 5ms 6ms MPI_Send send peer=1 bytes=2`
	selected := open(t, "0 call 0ms 1ms MPI_Send send peer=1 bytes=1"+receives)
	selected.Narrow(nil, run.Scope{From: 2 * time.Millisecond}, run.FrameView{})
	paused := open(t, "0 unrecorded 1ms 1ms skipped-sends peer=1 count=1"+receives)
	for _, trace := range otf2test.Read(t, written(t, selected), written(t, paused)) {
		expect(t, operations(trace.Events["rank 1 thread 1"]), "7 MpiRecv MPI_COMM_WORLD sender=0 tag=0 length=2")
	}
}

func TestRanksKeepTheirNumbersInASelection(t *testing.T) {
	t.Parallel()
	subject := open(t, `
		job ranks=5
		3   call 0ms 1ms MPI_Send send peer=1 bytes=8
		3.2 call 0ms 1ms MPI_Send send peer=2 bytes=8`)
	threads, err := run.ParseThreads("1")
	check(t, err)
	subject.Narrow(run.Selection{{3, 3}}, run.Scope{Threads: threads}, run.FrameView{})
	trace := read(t, subject)
	same(t, "the world", trace.Comms["MPI_COMM_WORLD"], []string{"other ranks", "rank 1", "other ranks", "rank 3", "other ranks"})
	same(t, "threads", len(trace.Events), 3)
	expect(t, operations(trace.Events["rank 3 thread 1"]), "0 MpiSend MPI_COMM_WORLD receiver=1 tag=0 length=8")
}

func TestJobsAndExperimentsStayApart(t *testing.T) {
	t.Parallel()
	const job = "job ranks=2\n0 call 0ms 1ms MPI_Send send peer=1 bytes=%d\n"
	subject := append(open(t, fmt.Sprintf(job+job, 1, 2)), open(t, fmt.Sprintf(job, 3))...)
	subject[0].Path, subject[1].Path = "a.er", "b.er"
	same(t, "sends", read(t, subject).Sent, map[string]otf2test.Flow{
		"a.er job 1 rank 0>a.er job 1 rank 1": {Messages: 1, Bytes: 1},
		"a.er job 2 rank 0>a.er job 2 rank 1": {Messages: 1, Bytes: 2},
		"b.er rank 0>b.er rank 1":             {Messages: 1, Bytes: 3},
	})
}

func TestFormat1(t *testing.T) {
	t.Parallel()
	var folders []string
	var want []map[string]otf2test.Flow
	for _, name := range []string{"mpich", "openmpi", "simulated", "unsealed"} {
		e, err := experiment.Open("../../../../testdata/format1/" + name + ".er")
		check(t, err)
		subject := report.Subject{run.New(e)}
		folders, want = append(folders, written(t, subject)), append(want, matrix(t, subject))
	}
	for i, trace := range otf2test.Read(t, folders...) {
		if same(t, "sends", trace.Sent, want[i]); len(trace.Sent) == 0 {
			t.Errorf("experiment %d has no messages", i)
		}
	}
}

// A chunk is 256 KiB: the name is longer than a short record, and the events and definitions need several chunks.
func TestRecordsCrossChunks(t *testing.T) {
	t.Parallel()
	const calls, functions = 7000, 300
	var text strings.Builder
	for i := range calls {
		fmt.Fprintf(&text, "0 call %dus %dus f%d%s>MPI_Send send peer=1 bytes=%d\n", 2*i, 2*i+1, i*functions/calls, strings.Repeat("x", 1000), 1<<40)
	}
	text.WriteString("1 call 0ms 1ms MPI_Init")
	folder := written(t, open(t, text.String()))
	for _, name := range []string{"traces.def", "traces/0.evt"} {
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || info.Size() <= 256<<10 {
			t.Fatalf("%s is one chunk: %v", name, err)
		}
	}
	same(t, "sends", otf2test.Read(t, folder)[0].Sent, map[string]otf2test.Flow{"rank 0>rank 1": {Messages: calls, Bytes: calls << 40}})
}

func TestAnInterruptedTraceLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	folder := t.TempDir()
	err := otf2.Write(ctx, filepath.Join(folder, "trace"), open(t, "0 call 0ms 1ms MPI_Init"))
	if left, _ := os.ReadDir(folder); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}
