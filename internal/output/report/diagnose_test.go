package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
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

// diagnosis returns the first finding in one line.
func diagnosis(t *testing.T, text string, scope run.Scope, view run.FrameView) string {
	t.Helper()
	subject := writtenSubject(t, text)
	subject.Narrow(nil, scope, view)
	found, err := subject.Findings(t.Context())
	if err != nil || len(found) == 0 {
		t.Fatalf("got %v, %v", found, err)
	}
	f := found[0]
	return fmt.Sprintf("%s|%s|%v|%s. %s", f.Kind, f.Subject, f.Gain, f.Text, strings.Join(f.Evidence, " "))
}

func TestTheSubjectIsCodeThatTheUserKnows(t *testing.T) {
	const (
		template = "std::vector<double, std::allocator<double> > app::solve<double>(std::vector<double, std::allocator<double> > const&)"
		library  = "/usr/lib/libsolver.so.1"
	)
	object := func(mode run.ObjectMode) run.FrameView {
		return run.FrameView{Objects: map[string]run.ObjectMode{library: mode}}
	}
	for name, c := range map[string]struct {
		stack         string
		view          run.FrameView
		subject, says string
	}{
		"the C library":       {stack: "main>solve@solver.c:88>libm.so.6!exp", subject: "solve", says: "solve (solver.c:88) on rank 3 makes 3 ranks wait a total of 240 ms in MPI_Barrier"},
		"a BLAS kernel":       {stack: "main>solve>libopenblas.so.0!dgemm_>libopenblas.so.0!kernel", subject: "solve", says: "hot spot under it is dgemm_."},
		"a template":          {stack: `main>"` + template + `">"void std::sort<int*>(int*, int*)"`, subject: template, says: "work: app::solve on rank 3"},
		"short names":         {stack: `main>"` + template + `"`, view: run.FrameView{Short: true}, subject: "app::solve"},
		"a library's caller":  {stack: "main>solve>" + library + "!factor", subject: "solve", says: "hot spot under it is factor."},
		"a library's program": {stack: "main>" + library + "!run>" + library + "!factor", subject: "run"},
		"a hidden library":    {stack: "main>" + library + "!run", view: object(run.HideObject), subject: "main", says: "<libsolver.so.1>"},
		"a library's API":     {stack: "main>" + library + "!run>" + library + "!factor", view: object(run.ObjectAPI), subject: "run", says: "-p hi. Rank 3"},
		"a stripped program":  {stack: `main>"<static>@0x1200"`, subject: "main", says: "do not strip it"},
		"no name at all":      {stack: `"<static>@0x1200">libm.so.6!exp`, subject: "<static>@0x1200", says: "do not strip it"},
	} {
		// Shared evenly, the 100 ms of the slowest rank become the mean of 40.
		got := diagnosis(t, barrierRun(c.stack, 20, 20, 20, 100), run.Scope{}, c.view)
		if !strings.HasPrefix(got, "delay|"+c.subject+"|60ms|") || !strings.Contains(got, c.says) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// A library's templates are compiled into the program, so a part of its output seems to be the user's own code.
func TestOutputThroughTemplatesIsOneFinding(t *testing.T) {
	const save = "main>/usr/lib/libsolver.so.1!save"
	got := diagnosis(t, `
		0 call 0ms 0ms main>MPI_Init
		0 sample 100ms main>solve cpu=100ms
		0 sample 400ms `+save+`>"put<int>">libc.so.6!fwrite cpu=300ms
		0 sample 600ms `+save+`>"put<float>">libc.so.6!fwrite cpu=200ms
		0 call 600ms 600ms main>MPI_Finalize`, run.Scope{}, run.FrameView{})
	if !strings.HasPrefix(got, "output|save|500ms|") {
		t.Errorf("got %s", got)
	}
}

func TestARankHasNoMoreWorkThanItsTimeOutsideMPI(t *testing.T) {
	text := strings.Replace(barrierRun("main>solve", 20, 20, 20, 100), "109ms main>solve cpu=100ms", "109ms main>solve cpu=70ms\n3 sample 110ms main>solve cpu=70ms", 1)
	if got := diagnosis(t, text, run.Scope{}, run.FrameView{}); !strings.Contains(got, "Rank 3 has 100 ms of this work") {
		t.Errorf("got %s", got)
	}
}

func TestFindingsAreOfTheSelectedTime(t *testing.T) {
	var text strings.Builder
	for rank, phases := range [][2]int{{400, 100}, {100, 200}} {
		fmt.Fprintf(&text, "%d call 0ms 0ms main>MPI_Init\n", rank)
		fmt.Fprintf(&text, "%d sample %dms main>mesh cpu=%[2]dms\n%[1]d call %[2]dms 400ms main>MPI_Barrier collective\n", rank, phases[0])
		fmt.Fprintf(&text, "%d sample %dms main>solve cpu=%dms\n%[1]d call %[2]dms 600ms main>MPI_Barrier collective\n", rank, 400+phases[1], phases[1])
		fmt.Fprintf(&text, "%d call 600ms 600ms main>MPI_Finalize\n", rank)
	}
	for want, scope := range map[string]run.Scope{
		"delay|mesh|150ms|": {}, "delay|solve|50ms|": {From: 400 * time.Millisecond}, "too_short|": {From: 550 * time.Millisecond},
	} {
		if got := diagnosis(t, text.String(), scope, run.FrameView{}); !strings.HasPrefix(got, want) {
			t.Errorf("%v: got %s, want %s", scope, got, want)
		}
	}
}

func TestStepsShorterThanTheSamplingIntervalAreBlamed(t *testing.T) {
	var text strings.Builder
	for ms := 0; ms < 100; ms += 2 {
		if ms%10 == 0 {
			fmt.Fprintf(&text, "0 sample %dms main>force\n", ms+1)
		}
		fmt.Fprintf(&text, "0 call %dms %dms main>swap>MPI_Send send peer=1\n", ms+2, ms+2)
		fmt.Fprintf(&text, "1 call %dms %dms main>swap>MPI_Recv receive peer=0\n", ms, ms+2)
	}
	got := diagnosis(t, "0 call 0ms 0ms main>MPI_Init\n"+text.String()+"0 call 100ms 100ms main>MPI_Finalize", run.Scope{}, run.FrameView{})
	if !strings.Contains(got, "force on rank 0 makes 1 rank wait a total of 100 ms in MPI_Recv, called from swap") {
		t.Errorf("got %s", got)
	}
}

func TestUnevenStartUpIsNoFault(t *testing.T) {
	got := diagnosis(t, `
		0 call 0ms 1ms main>MPI_Init
		0 call 2ms 152ms main>MPI_Barrier collective
		0 call 152ms 152ms main>MPI_Finalize
		1 call 145ms 150ms main>MPI_Init
		1 call 151ms 152ms main>MPI_Barrier collective
		1 call 152ms 152ms main>MPI_Finalize`, run.Scope{}, run.FrameView{})
	if !strings.Contains(got, "|0s|") {
		t.Errorf("got %s", got)
	}
}
