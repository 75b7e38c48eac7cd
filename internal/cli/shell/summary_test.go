package shell

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func expectSummary(t *testing.T, patterns []string, args ...string) {
	t.Helper()
	printed, said, failed := erprint(t, args...)
	for _, pattern := range patterns {
		if failed || !regexp.MustCompile("(?m)"+pattern).MatchString(printed) {
			t.Errorf("%s is not in:\n%s%s", pattern, printed, said)
		}
	}
}

// Of 2 ranks' 10 s after start-up, one computes for 8 s and the other for 2 s, and waits 6 s.
const unevenRun = `
0 call 0 1 main>MPI_Init
1 call 0 1 main>MPI_Init
0 sample 9 main>solve cpu=8s sleep time=0
1 sample 3 main>solve cpu=2s
0 call 9 11 main>MPI_Barrier collective
1 call 3 11 main>MPI_Barrier collective
0 call 11 11 main>MPI_Finalize
1 call 11 11 main>MPI_Finalize
`

func TestSummary(t *testing.T) {
	path := experimenttest.Build(t, unevenRun)
	expectSummary(t, []string{
		`^Run length 10.0 s, 2 ranks, 2 threads$`, `^startup +2.00 s +9.1%  ## `, `^compute +10.0 s +45.5%  #{9} `,
		`^mpiwait +6.00 s +27.3%  #{5} `, `^mpiwork +4.00 s `, `parallel_efficiency +0.50$`, `^1\. .*solve`, `-diagnose`,
	}, "-summary", path)
	expectSummary(t, []string{`^elapsed,10$`, `^mpiwait,6$`, `^load_balance,0.625$`}, "-printmode", "csv", "-rank_select", "0", "-summary", path)
	expectSummary(t, []string{`^elapsed,2$`, `^mpiwait,2$`}, "-printmode", "csv", "-time_select", "4-6", "-summary", path)
	expectSummary(t, []string{`(?s)Run length 10.0 s.*Run length 10.0 s`}, "-compare", "on", "-summary", path, path)
}

func TestSummaryOfWhatLacksSomething(t *testing.T) {
	expectSummary(t, []string{`^Ran for 4.00 s`, `^ +3.00 s +75.0%  solve\n +1.00 s +25.0%  read_input$`},
		"-summary", experimenttest.Build(t, "settings mpi=false\n0 sample 1 main>read_input cpu=1s\n0 sample 4 main>solve cpu=3s"))
	// The 98 s in a call that never returned are no computing.
	hung := "0 call 0 1 main>MPI_Init\n0 unfinished 2 main>MPI_Recv\n0 sample 100 main>MPI_Recv cpu=98s sleep time=0"
	expectSummary(t, []string{`^Incomplete .rank 0: killed`, `^compute +1.00 s`}, "-summary", experimenttest.Build(t, hung))
	for _, name := range []string{"openmpi", "mpich", "unsealed"} {
		expectSummary(t, []string{`^outside `, `load_balance`}, "-summary", "../../../testdata/format1/"+name+".er")
	}
}

func TestSummaryFitsOneScreen(t *testing.T) {
	const ranks = 300
	long := strings.Repeat("長い_name", 40)
	var text strings.Builder
	for rank := range ranks {
		fmt.Fprintf(&text, "%d call 0 1 main>MPI_Init\n%[1]d sample 1.5 main>f cpu=0.1s sleep time=0.1s waitcpu time=0.01s ompwork leader=1\n", rank)
		fmt.Fprintf(&text, "%d.2 sample 1.5 main>f cpu=0.5s ompwait leader=1\n", rank)
		for step := range 4 {
			start, late := 2+10*step, 0
			if rank == step {
				late = 9
				fmt.Fprintf(&text, "%d sample %d main>%s%d cpu=9s\n", rank, start+late, long, step)
			}
			fmt.Fprintf(&text, "%d call %d %d main>MPI_Barrier collective\n", rank, start+late, start+10)
		}
		if rank%2 == 0 {
			fmt.Fprintf(&text, "%d unfinished 50 main>MPI_Recv\n", rank)
		}
	}
	var out bytes.Buffer
	console := Console{In: strings.NewReader(""), Out: &out, Log: zap.NewNop(), Width: 80}
	noError(t, Run(t.Context(), console, []string{"-summary", experimenttest.Build(t, text.String())}))
	lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	if len(lines) > 23 || !strings.Contains(out.String(), "hybrid_efficiency") || !strings.Contains(out.String(), "\n1. ") {
		t.Errorf("the summary has %d lines:\n%s", len(lines), &out)
	}
	for _, line := range lines {
		if runewidth.StringWidth(line) > 80 {
			t.Errorf("this line is too wide: %s", line)
		}
	}
}
