package timeline_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/page/timeline"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

const ample = 1 << 20

func open(t *testing.T, texts ...string) (subject report.Subject) {
	t.Helper()
	for _, text := range texts {
		subject = append(subject, run.New(experimenttest.Open(t, text)))
	}
	return subject
}

func build(t *testing.T, subject report.Subject, budget int) *timeline.Timeline {
	t.Helper()
	built, err := timeline.Build(t.Context(), subject, budget)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := json.Marshal(built); err != nil || len(text) > budget {
		t.Fatalf("the timeline takes %d bytes of %d: %v", len(text), budget, err)
	}
	return built
}

func column(t *testing.T, table timeline.Table, name string) (values []int64) {
	t.Helper()
	raw, err := io.ReadAll(flate.NewReader(bytes.NewReader(table[name])))
	if err != nil {
		t.Fatal(err)
	}
	for len(raw) > 0 {
		value, size := binary.Varint(raw)
		if name[0] == '+' && len(values) > 0 {
			value += values[len(values)-1]
		}
		values, raw = append(values, value), raw[size:]
	}
	return values
}

func expect(t *testing.T, table timeline.Table, want map[string][]int64) {
	t.Helper()
	for name, values := range want {
		if got := column(t, table, name); !slices.Equal(got, values) {
			t.Errorf("column %s is %v, want %v", name, got, values)
		}
	}
}

const lateSender = `
	0 call 0ns 10ns main>MPI_Init
	0 call 20ns 70ns main>get>MPI_Recv receive peer=1 tag=3 bytes=8
	0 call 80ns 90ns main>MPI_Finalize
	1 call 0ns 10ns main>MPI_Init
	1 call 60ns 65ns main>put>MPI_Send send peer=0 tag=3 bytes=8
	1 call 85ns 95ns main>MPI_Finalize`

func TestDetailKeepsEveryCall(t *testing.T) {
	built := build(t, open(t, lateSender), ample)
	if built.Whole != (timeline.Span{0, 95}) || built.Focus != (timeline.Span{10, 85}) {
		t.Errorf("the whole is %v and the focus %v", built.Whole, built.Focus)
	}
	expect(t, built.Detail.Calls, map[string][]int64{
		"+row": {0, 0, 0, 1, 1, 1}, "+start": {0, 20, 80, 0, 60, 85}, "sender": {0, 40, 0, 0, 0, 0}, "cause": {0, 3, 0, 0, 0, 0},
	})
	expect(t, built.Detail.Messages, map[string][]int64{"+sent": {4}, "+posted": {1}, "tag": {3}, "bytes": {8}})
}

func TestSelectionsKeepPartners(t *testing.T) {
	onlyGet, err := filter.Parse(`FNAME("get") SOME IN USTACK`)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ranks        run.Selection
		scope        run.Scope
		drawn, other int
		starts       []int64
	}{
		"a rank":                           {ranks: run.Selection{{0, 0}}, drawn: 3, other: 1, starts: []int64{0, 20, 80, 60}},
		"a span, with the call under way":  {scope: run.Scope{From: 30, Until: 50}, drawn: 1, starts: []int64{20, 60}},
		"a span that ends as a call began": {scope: run.Scope{Until: 20}, drawn: 2, starts: []int64{0, 0}},
		"a filter":                         {scope: run.Scope{Filter: onlyGet}, drawn: 1, starts: []int64{20, 60}},
	} {
		t.Run(name, func(t *testing.T) {
			subject := open(t, lateSender)
			subject.Narrow(c.ranks, c.scope, run.FrameView{})
			built := build(t, subject, ample)
			if built.Count != c.drawn || len(built.Detail.Others) != c.other {
				t.Errorf("%d calls are drawn and %d rows are not, want %d and %d", built.Count, len(built.Detail.Others), c.drawn, c.other)
			}
			expect(t, built.Detail.Calls, map[string][]int64{"+start": c.starts})
		})
	}
}

func TestMessagesInsideCollectivesPairInOrder(t *testing.T) {
	for _, spool := range []bool{false, true} {
		subject := open(t, `
		inside view=whole
		0 call 10ns 50ns main>MPI_Bcast collective inner-receive peer=1 bytes=4 at=30ns inner-receive peer=1 bytes=6 at=50ns
		0 call 50ns 60ns main>MPI_Finalize
		1 call 20ns 40ns main>MPI_Bcast collective inner-send peer=0 bytes=4 at=21ns inner-send peer=0 bytes=6 at=25ns`)
		subject[0].Spool = spool
		built := build(t, subject, ample)
		expect(t, built.Detail.Messages, map[string][]int64{"+sent": {2, 2}, "+posted": {0, 0}, "bytes": {4, 6}, "left": {1, 5}, "arrived": {20, 40}})
	}
}

func TestACallThatNeverReturnedLastsAsLongAsItsJob(t *testing.T) {
	built := build(t, open(t, `
		0 unfinished 10ns main>MPI_Recv peer=1
		1 call 20ns 70ns main>MPI_Barrier`), ample)
	expect(t, built.Detail.Calls, map[string][]int64{"+start": {10, 20}, "length": {60, 50}, "form": {2, 0}})
}

func TestRowsNameThreadsAndJobs(t *testing.T) {
	built := build(t, open(t, `
		job ranks=1
		0 call 1 2 main>MPI_Barrier
		0.2 call 1 2 work>MPI_Barrier
		0.3 sample 1 idle
		job ranks=1
		0 call 1 2 main>MPI_Barrier`), ample)
	want := []timeline.Row{{Group: "job 1", Thread: 1}, {Group: "job 1", Thread: 2}, {Group: "job 2"}}
	if !slices.Equal(built.Rows, want) {
		t.Errorf("the rows are %v, want %v", built.Rows, want)
	}
}

func TestVariablesHaveGapsWhereInactive(t *testing.T) {
	built := build(t, open(t, `
		variable queue class=level
		0 call 0ns 10ns main>MPI_Barrier reading variable=queue value=3
		0 call 10ns 20ns main>MPI_Barrier inactive variable=queue
		0 call 20ns 30ns main>MPI_Barrier reading variable=queue value=5
		0 call 30ns 40ns main>MPI_Barrier`), ample)
	if got, want := fmt.Sprint(built.Variables), "[{queue level true false [{rank 0 [[10 3 3] [20] [30 5 5] [40]]}]}]"; got != want {
		t.Errorf("the variables are %s, want %s", got, want)
	}
}

func TestARunWithoutCallsSaysWhy(t *testing.T) {
	built := build(t, open(t, "settings mpi=false\n0 sample 1 main"), ample)
	if len(built.Rows) != 0 || len(built.Notes) != 1 || !strings.Contains(built.Notes[0], "no calls to draw") {
		t.Errorf("the timeline has rows %v and notes %q", built.Rows, built.Notes)
	}
}

func TestHeatKeepsTheTotalsWithinTheBudget(t *testing.T) {
	const ranks, rounds, period = 12, 400, 1000
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	var waited, worked float64
	for round := range rounds {
		last := 500 + random.IntN(300)
		for rank := range ranks {
			start := last
			if rank > 0 {
				start = random.IntN(last)
			}
			waited, worked = waited+float64(last-start), worked+100
			fmt.Fprintf(&text, "%d call %dus %dus main>MPI_Barrier collective\n", rank, round*period+start, round*period+last+100)
		}
	}
	built := build(t, open(t, text.String()), 20_000)
	if built.Heat == nil || len(built.Rows) >= ranks || built.Rows[0].First != 0 || built.Rows[len(built.Rows)-1].Last != ranks-1 {
		t.Fatalf("the timeline is not summed over all ranks: %v", built.Rows)
	}
	for kind, want := range map[string]float64{"4": worked, "7": waited} {
		var got float64
		for i, share := range column(t, built.Heat.Shares, kind) {
			row := built.Rows[i/built.Heat.Bins]
			got += float64(share) / 1000 * float64(row.Last-row.First+1) * float64(built.Heat.Width) / float64(time.Microsecond)
		}
		if math.Abs(got/want-1) > 0.005 {
			t.Errorf("kind %s adds up to %.0f us, want %.0f", kind, got, want)
		}
	}
}

func TestAMessageInsideANonBlockingCollectiveBelongsToItsCalls(t *testing.T) {
	built := build(t, open(t, `
		inside view=whole
		0 call 10ns 20ns main>MPI_Ibcast collective request=a
		0 call 25ns 35ns main>MPI_Comm_rank inner-receive peer=1 bytes=4 request=a at=30ns
		0 call 40ns 50ns main>MPI_Wait done request=a
		1 call 20ns 22ns main>MPI_Ibcast collective request=a inner-send peer=0 bytes=4 request=a at=21ns
		1 call 40ns 50ns main>MPI_Wait done request=a`), ample)
	expect(t, built.Detail.Messages, map[string][]int64{"+sent": {3}, "+posted": {0}, "left": {1}, "arrived": {20}})
}

// Rank 0 sends from 0 to 1 ms, completes from 3 to 4 ms, and so on every 10 ms. The notes fill several pages.
func TestAMomentOfALongRunHasItsPartners(t *testing.T) {
	const rounds, ms = 20_000, int64(time.Millisecond)
	var text strings.Builder
	for at := 0; at < 10*rounds; at += 10 {
		fmt.Fprintf(&text, "0 call %dms %dms main>MPI_Isend send peer=1 bytes=%d request=a\n", at, at+1, at)
		fmt.Fprintf(&text, "0 call %dms %dms main>MPI_Wait done request=a\n", at+3, at+4)
		fmt.Fprintf(&text, "1 call %dms %dms main>MPI_Recv receive peer=0 bytes=%d\n", at+1, at+2, at)
	}
	subject := open(t, text.String())
	subject.Narrow(run.Selection{{0, 0}}, run.Scope{From: 1003 * time.Millisecond, Until: 1004 * time.Millisecond}, run.FrameView{})
	built := build(t, subject, 2000)
	expect(t, built.Detail.Calls, map[string][]int64{"+row": {0, 0, 1}, "+start": {1003 * ms, 1000 * ms, 1001 * ms}, "length": {ms, ms, ms}})
	expect(t, built.Detail.Messages, map[string][]int64{"+sent": {1}, "done": {-1}, "+posted": {2}, "bytes": {1000}})
}

// Rank 1's one call begins long before the bins that rank 0's have filled, and ends long after.
func TestBinsGrowAtBothEnds(t *testing.T) {
	text := "1 call 1000ns 900000ns main>MPI_Recv\n"
	for at := 500_000; at < 600_000; at += 100 {
		text += fmt.Sprintf("0 call %dns %dns main>MPI_Barrier\n", at, at+25)
	}
	built := build(t, open(t, text), 7900)
	h := built.Heat
	for bin, share := range column(t, h.Shares, "4") {
		from := h.Start + time.Duration(bin)*h.Width
		var busy time.Duration
		for at := time.Duration(500_000); at < 600_000; at += 100 {
			busy += max(min(at+25, from+h.Width)-max(at, from), 0)
		}
		if want := 1000 * float64(busy) / float64(h.Width) / float64(built.Rows[0].Last+1); math.Abs(float64(share)-want) > 0.51 {
			t.Errorf("the bin at %v has %d thousandths of barrier, want %.1f", from, share, want)
		}
	}
	if end := h.Start + time.Duration(h.Bins)*h.Width; h.Start > 1000 || end < 900_000 || h.Bins < 100 {
		t.Errorf("%d bins go from %v to %v", h.Bins, h.Start, end)
	}
}

func TestASampleStandsForTimeOnBothSidesOfALongCall(t *testing.T) {
	const ms = int64(time.Millisecond)
	subject := open(t, `
		0 call 10ms 50ms main>MPI_Barrier
		0 sample 54ms main>nap cpu=0 sleep time=10ms`)
	expect(t, build(t, subject, ample).Stretches.Table, map[string][]int64{"+start": {4 * ms, 50 * ms}, "amount": {6 * ms, 4 * ms}})
	subject.Narrow(nil, run.Scope{From: 51 * time.Millisecond}, run.FrameView{})
	expect(t, build(t, subject, ample).Stretches.Table, map[string][]int64{"+start": {51 * ms}, "amount": {3 * ms}})
}

func TestJoinedStretchesKeepTheirTotal(t *testing.T) {
	random, text, want := rand.New(rand.NewPCG(1, 2)), []byte("0 call 0 0 main>MPI_Barrier\n"), int64(0)
	for i := 1; i <= 5000; i++ {
		slept := 1 + random.Int64N(9_000_000)
		text, want = fmt.Appendf(text, "0 sample %dms main>f%d cpu=0 sleep time=%dns\n", 10*i, random.IntN(50), slept), want+slept
	}
	joined := build(t, open(t, string(text)), 20_000).Stretches
	var got int64
	for _, amount := range column(t, joined.Table, "amount") {
		got += amount
	}
	if got != want || joined.Width == 0 {
		t.Errorf("bins of %v hold %d ns, want %d", joined.Width, got, want)
	}
}

func TestTheRestOfASleepFollowsItsLastSighting(t *testing.T) {
	built := build(t, open(t, `
		0 call 0ns 10ns main>MPI_Barrier
		0 sample 30ns main>nap cpu=0 sleep time=20ns
		0 sample 30ns main>nap cpu=0 sleep time=7ns`), ample)
	expect(t, built.Stretches.Table, map[string][]int64{"+start": {10}, "length": {27}, "amount": {27}})
}

func TestMainFunctions(t *testing.T) {
	for name, c := range map[string]struct{ stacks, want string }{
		"the largest is divided":           {"_start>main>read _start>main>solve>a _start>main>solve>a _start>main>solve>a _start>main>solve>b _start>main>solve>b", "a b read"},
		"one callee leaves its caller":     {"main>solve>kernel main>solve>kernel main>save", "solve save"},
		"a single path is named at last":   {"_start>main>kernel", "kernel"},
		"a caller's own time is a part":    {"main>solve main>solve main", "solve main"},
		"a library is not divided":         {"main>solve@a.c:1>dgemm main>solve@a.c:1>dtrsm main>save", "solve save"},
		"what has no colours is not split": {"main>s>a main>s>b main>s>c main>s>d main>s>e main>s>f main>t", "s t"},
	} {
		text := "0 call 0 0 main>MPI_Barrier\n"
		for i, stack := range strings.Fields(c.stacks) {
			text += fmt.Sprintf("0 sample %d %s\n", i+1, stack)
		}
		if got := strings.Join(build(t, open(t, text), ample).Samples.Main, " "); got != c.want {
			t.Errorf("%s: the main functions are %q, want %q", name, got, c.want)
		}
	}
}

func TestThinnedSamplesDoNotBeatAgainstSteps(t *testing.T) {
	text := []byte("0 call 0 0 main>MPI_Barrier\n")
	for i := range 4000 {
		text = fmt.Appendf(text, "0 sample %dms main>f%d\n", 10*i+10, i%2)
	}
	kept, first := column(t, build(t, open(t, string(text)), 50_000).Samples.Table, "main"), 0
	for _, main := range kept {
		first += 1 - int(main)
	}
	if share := float64(first) / float64(len(kept)); len(kept) > 2000 || math.Abs(share-0.5) > 0.05 {
		t.Errorf("one of two equal functions has %v of %d samples", share, len(kept))
	}
}
