package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waitall/waitall/metrics"
)

// barrierRun has each rank compute for its number of milliseconds after MPI_Init, and then meet the rest.
func barrierRun(stack string, lengths ...int) string {
	var text strings.Builder
	for rank, length := range lengths {
		fmt.Fprintf(&text, "%d call 0ms 10ms main>MPI_Init\n", rank)
		fmt.Fprintf(&text, "%d sample %dms %s cpu=%dms\n", rank, 9+length, stack, length)
		fmt.Fprintf(&text, "%d call %dms 110ms main>exchange@halo.c:7>MPI_Barrier collective\n", rank, 10+length)
		fmt.Fprintf(&text, "%d call 110ms 150ms main>MPI_Finalize\n", rank)
	}
	return text.String()
}

func TestEfficiencyLeavesOutStartUpAndOtherThreads(t *testing.T) {
	subject := writtenSubject(t, barrierRun("main", 80, 40, 20, 20)+"1.2 call 10ms 100ms helper>MPI_Probe\n")
	got, err := Efficiency(t.Context(), subject)
	if want := "[[parallel_efficiency 0.4] [load_balance 0.5] [communication_efficiency 0.8] [serialisation_efficiency 1] [transfer_efficiency 0.8]]"; err != nil || fmt.Sprint(got.Rows) != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestBalanceCountsAbsentFunctionsAsZero(t *testing.T) {
	subject := writtenSubject(t, `
		0 call 1ms 2ms main>a>MPI_Barrier
		1 call 1ms 2ms main>a>MPI_Barrier
		1 call 2ms 3ms main>a>MPI_Barrier
		1 call 3ms 4ms main>b>MPI_Barrier
		2 call 1ms 2ms main>b>MPI_Barrier
		3 call 1ms 2ms main>b>MPI_Barrier`)
	layout := Layout{Columns: metrics.Spec{{Metric: metrics.MPICalls, Flavour: metrics.Inclusive, Value: true}}}
	got, err := Balance(t.Context(), subject, layout)
	want := "[[1 0 1.5 3 1 <Total>] [1 0 1.5 3 1 MPI_Barrier] [1 0 1.5 3 1 main] [0 2 0.75 2 1 a] [0 0 0.75 1 1 b]]"
	if err != nil || fmt.Sprint(got.Rows) != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestFindings(t *testing.T) {
	const solve = "main>step>solve@solver.c:88>libm.so.6!exp"
	var tiny strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&tiny, "0 call %dus %dus main>push@a.c:3>MPI_Send send peer=1 bytes=8\n", i, i+1)
		fmt.Fprintf(&tiny, "1 call %dus %dus main>MPI_Recv receive peer=0 bytes=8\n", i, i+1)
	}
	var brief strings.Builder
	for ms := 0; ms < 100; ms += 2 {
		if ms%10 == 0 {
			fmt.Fprintf(&brief, "0 sample %dms main>force\n", ms+1)
		}
		fmt.Fprintf(&brief, "0 call %dms %dms main>swap>MPI_Send send peer=1\n", ms+2, ms+2)
		fmt.Fprintf(&brief, "1 call %dms %dms main>swap>MPI_Recv receive peer=0\n", ms, ms+2)
	}
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"one culprit": {barrierRun(solve, 20, 20, 20, 100), []string{
			"solve (solver.c:88) on rank 3 makes 3 ranks wait 240 ms in MPI_Barrier, called from exchange (halo.c:7)",
			"rank 3 is overloaded: it spends 100 ms outside MPI, against a mean of 40.0 ms",
		}},
		"steps shorter than the sampling interval": {"0 call 0ms 0ms main>MPI_Init\n" + brief.String(), []string{
			"force on rank 0 makes 1 rank wait 100 ms in MPI_Recv, called from swap",
			"rank 0 is overloaded: it spends 100 ms outside MPI, against a mean of 50.0 ms",
		}},
		"balanced": {barrierRun(solve, 99, 100, 98, 100), nil},
		"start-up skew": {`
			0 call 0ms 1ms main>MPI_Init
			0 call 2ms 52ms main>MPI_Barrier collective
			1 call 45ms 50ms main>MPI_Init
			1 call 51ms 52ms main>MPI_Barrier collective`, nil},
		"ranks merge, and scattered callees do not count": {`
			0 sample 10ms main>solve>a
			0 sample 20ms main>solve>b
			0 sample 30ms main>solve>c
			0 sample 40ms main>solve>d
			0 call 0ms 0ms main>MPI_Init
			0 call 40ms 40ms main>MPI_Send send peer=2
			1 sample 10ms main>solve>e
			1 call 0ms 0ms main>MPI_Init
			1 call 12ms 12ms main>MPI_Send send peer=3
			2 call 0ms 0ms main>MPI_Init
			2 call 0ms 40ms main>MPI_Recv receive peer=0
			3 call 0ms 0ms main>MPI_Init
			3 call 0ms 12ms main>MPI_Recv receive peer=1`, []string{
			"solve on ranks 0-1 makes 2 ranks wait 52.0 ms in MPI_Recv, called from main",
			"rank 0 is overloaded: it spends 40.0 ms outside MPI, against a mean of 13.0 ms",
		}},
		"tiny messages": {tiny.String(), []string{"MPI_Send, called from push (a.c:3), sends 1,000 tiny messages, of 8 B on average"}},
		"polling": {"0 polls 0ms 10ms main>spin>MPI_Test count=9000 busy=8ms", []string{
			"MPI_Test, called from spin, spends 8.00 ms on polls that find nothing",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			subject := writtenSubject(t, c.text)
			rows, err := Diagnose(t.Context(), subject, false)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, row := range rows.Rows {
				got = append(got, fmt.Sprint(row[2]))
			}
			if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			prose, err := Diagnose(t.Context(), subject, true)
			if err != nil || strings.Contains(fmt.Sprint(prose.Rows), "Found nothing") != (c.want == nil) {
				t.Errorf("in words: got %v, %v", prose, err)
			}
		})
	}
}
