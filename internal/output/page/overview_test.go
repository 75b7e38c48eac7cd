package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// profiledRun has recursion, awkward names, and a rank that waits for another.
const profiledRun = `
0 call 0 1ms main>MPI_Init
1 call 0 1ms main>MPI_Init
0 sample 10ms main>solve>kernel cpu=400ms
0 sample 20ms main>solve>refine>solve>kernel cpu=200ms
0 sample 30ms main>solve>refine>solve>solve cpu=70ms
0 sample 40ms main>solve>refine cpu=30ms
0 sample 50ms main>"</script><b>" cpu=200ms
1 sample 10ms main>"ns::Grid<int>::operator<<(int)" cpu=100ms
0 call 900ms 901ms main>solve>MPI_Send send peer=1 bytes=64
1 call 101ms 902ms main>gather>MPI_Recv receive peer=0 bytes=64
0 call 1000ms 1001ms main>MPI_Finalize
1 call 1000ms 1001ms main>MPI_Finalize
`

// reprofiledRun is profiledRun with a slower kernel, a function gone, one new, and a third rank.
var reprofiledRun = strings.NewReplacer("cpu=400ms", "cpu=1400ms", `"</script><b>" cpu=200ms`, "pack cpu=300ms", "cpu=30ms", "cpu=40ms").
	Replace(profiledRun) + "2 call 0 1ms main>MPI_Init\n"

// toSearch leads to the search box. The driver types the slash even though the page has refused it.
const toSearch = "/" + browsertest.Backspace

const functionRows = "#overview-functions tbody tr"

// listedAs returns a CSV report as the rows of the function list. Keys with "time" or "cpu" are times.
func listedAs(t *testing.T, report []map[string]string, keys ...string) (rows [][]string) {
	t.Helper()
	for _, record := range report {
		row := []string{record["name"]}
		for _, key := range keys {
			value := record[key]
			if strings.Contains(key, "time") || strings.Contains(key, "cpu") {
				value = nanoseconds(t, value)
			}
			row = append(row, value)
		}
		rows = append(rows, row)
	}
	return rows
}

func expectListed(t *testing.T, p *browsertest.Page, want [][]string) {
	t.Helper()
	got := p.Rows(functionRows)
	for i, name := range p.Texts(functionRows + " a") {
		got[i][0] = name
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the list is\n%q, want\n%q", got, want)
	}
}

func expectSaid(t *testing.T, p *browsertest.Page, selector string, phrases ...string) {
	t.Helper()
	said := p.Text(selector)
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Errorf("%s lacks %q:\n%s", selector, phrase, said)
		}
	}
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestFunctionListEqualsTheTextReport(t *testing.T) {
	s := recorded(t, profiledRun)
	p := s.open("overview", "-metrics", "e.totalcpu:i.mpitime", "-sort", "i.mpitime")
	expect := func(sort string, keys ...string) {
		t.Helper()
		expectListed(t, p, listedAs(t, s.csv("-metrics", strings.Join(keys, ":"), "-sort", sort, "-functions"), keys...))
	}
	expect("i.mpitime", "e.totalcpu", "i.mpitime")
	p.Click(`[data-key="e.totalcpu"]`)
	expect("e.totalcpu", "e.totalcpu", "i.mpitime")
	p.Press(browsertest.Enter)
	expect("-e.totalcpu", "e.totalcpu", "i.mpitime")
	p.Click(`[data-key="name"]`)
	p.Click("#overview-metrics")
	p.Click(`[value="i.totalcpu"]`)
	p.Click(`[value="e.mpibytessent"]`)
	expect("name", "e.totalcpu", "i.totalcpu", "i.mpitime", "e.mpibytessent")

	p.Press(toSearch + "SCRIPT")
	expectListed(t, p, [][]string{{"<Total>", "1000000000", "1000000000", "806000000", "64"}, {"</script><b>", "200000000", "200000000", "0", "0"}})
	p.Click(functionRows + ":last-child a")
	p.WaitForView("flame")
	expectSaid(t, p, "#flame-chosen", "</script><b>")
}

func TestOverviewGivesFindingsAndEfficiency(t *testing.T) {
	s := recorded(t, profiledRun)
	p := s.open("overview", "-rank_select", "1")
	findings := s.csv("-diagnose")
	if got := p.Rows(".overview-findings > li"); len(got) != len(findings) || len(got) == 0 {
		t.Fatalf("the findings are %q, want %q", got, findings)
	}
	for i, f := range findings {
		item := fmt.Sprintf(".overview-findings > li:nth-child(%d)", i+1)
		expectSaid(t, p, item, f["finding"], f["advice"], f["command"])
		expectEqual(t, "the evidence", strings.Join(p.Texts(item+" li"), " "), f["evidence"])
	}
	expectEqual(t, "the first gain", p.Rows(".overview-findings > li")[0][0], nanoseconds(t, findings[0]["gain"]))
	for _, figure := range s.csv("-efficiency") {
		value, _ := strconv.ParseFloat(figure["value"], 64)
		expectSaid(t, p, `[data-key="`+figure["name"]+`"]`, fmt.Sprintf("%.3f", value))
	}
	expectSaid(t, p, "#overview-warnings", "ranks selected: 1")
	if got := p.Rows(functionRows)[0][1]; got != "100000000" {
		t.Errorf("rank 1 has %s ns of CPU time, want 100 ms", got)
	}
}

func TestOverviewSaysWhatIsMissing(t *testing.T) {
	p := recorded(t, "settings mpi=false\n0 sample 1ms main>work").open("overview")
	expectSaid(t, p, ".overview-top", "None were sought", "Not known", "MPI tracing was off")
	if offered := p.Texts("#overview-menu span"); !slices.Equal(offered, []string{"CPU Time"}) {
		t.Errorf("the metrics offered are %q", offered)
	}

	p.Load(recorded(t, "settings mpi=false interval=0\njob ranks=1").html(), "overview")
	expectSaid(t, p, "#view-overview", "clock profiling was off")
	p.Go("flame")
	expectSaid(t, p, "#view-flame", "clock profiling was off")
}

func TestLongFunctionListIsSearchedInFull(t *testing.T) {
	var text strings.Builder
	for i := range 700 {
		fmt.Fprintf(&text, "0 sample %dms main>step%03d cpu=%dms\n", i, i, 1000-i)
	}
	p := recorded(t, text.String()).open("overview")
	expectSaid(t, p, "#overview-list [role=status]", "first 100 of 701")
	p.Click("#overview-more")
	if rows := len(p.Rows(functionRows)); rows != 601 {
		t.Errorf("%d rows are shown, want the total and 600", rows)
	}
	p.Press(toSearch + "step699")
	if got := p.Texts(functionRows + " a"); !slices.Equal(got, []string{"<Total>", "step699"}) {
		t.Errorf("the search found %q", got)
	}

	// The smallest of 700 has a quarter of a pixel.
	p.Click(functionRows + ":last-child a")
	p.WaitForView("flame")
	expectFlameZoom(t, p, "step699")
	p.Press(toSearch + "step699")
	p.Click("#flame-reset")
	p.Hover(flameBox(p, 2, 0.998))
	expectSaid(t, p, "#flame-tip", "step699", "301 ms", "drawn wider")
	p.Click("#flame-found a")
	p.Wait(`document.querySelector("#flame-canvas").dataset.zoomed === "step699"`)
}

func TestSearchFindsWhatTheMetricsHide(t *testing.T) {
	p := recorded(t, profiledRun).open("overview?search=absent", "-metrics", "e.totalcpu")
	expectShown(t, p, "#overview-list", "0 found", "-object_hide")
	p.Go("overview?search=gather")
	expectSaid(t, p, functionRows+":last-child", "gather", "has MPI Time")
	p.Go("flame?metric=totalcpu&search=gather")
	expectSaid(t, p, "#flame-found", "gather", "has MPI Time")
	p.Click("#flame-found a")
	p.Wait(`document.querySelector("#flame-metric").value === "mpitime"`)
	expectSaid(t, p, "#flame-totals", "801 ms")
}

// expectShown is expectSaid for what can be seen.
func expectShown(t *testing.T, p *browsertest.Page, selector string, phrases ...string) (shown string) {
	t.Helper()
	shown = browsertest.Eval[string](p, "document.querySelector("+browsertest.Quote(selector)+").innerText")
	for _, phrase := range phrases {
		if !strings.Contains(shown, phrase) {
			t.Errorf("%s does not show %q:\n%s", selector, phrase, shown)
		}
	}
	return shown
}

func expectOnEveryTab(t *testing.T, p *browsertest.Page, phrases ...string) (shown string) {
	t.Helper()
	for _, view := range allViews {
		p.Go(view)
		shown += expectShown(t, p, "main", phrases...)
	}
	return shown
}

const hungRun = `
0 call 0 1ms main>MPI_Init
1 call 0 1ms main>MPI_Init
0 call 100ms 101ms main>MPI_Barrier collective
1 call 100ms 101ms main>MPI_Barrier collective
0 unfinished 200ms main>gather@halo.c:12>MPI_Recv peer=1
1 unfinished 200ms main>scatter@halo.c:30>MPI_Ssend peer=0 tag=3
`

func TestADeadJobIsSaidFirstAndOnEveryTab(t *testing.T) {
	p := recorded(t, hungRun).open("overview")
	expectSaid(t, p, "#view-overview > :first-child", "The job did not finish",
		"Rank 0: in MPI_Recv, called from gather (halo.c:12)", "Rank 1: in MPI_Ssend, called from scatter (halo.c:30)")
	expectShown(t, p, "#overview-length", "as far as it got", "without any call that never returned")
	if shown := expectOnEveryTab(t, p, "the run is incomplete", "leave out any call that never returned"); strings.Contains(shown, "MPI_Finalize") {
		t.Errorf("the page speaks of a call that was never made:\n%s", shown)
	}
	// Rank 1 hangs in a send, so it would be wrong to say that none was made.
	expectShown(t, p, ".comm-sizes", "No point-to-point message was recorded")

	p.Load(recorded(t, "settings mpi=false\n0 sample 10ms main>solve\n0 unfinished 11ms main>MPI_Recv peer=0").html(), "overview")
	expectSaid(t, p, "#view-overview > :first-child", "The job did not finish", "Rank 0: ", "killed or crashed")

	p.Load(compared(t, profiledRun, hungRun).html(), "overview")
	expectSaid(t, p, "#view-overview > :first-child", "New: The job did not finish")
	expectSaid(t, p, "#overview-length", "cannot be compared")
}

// longName is a C++ function as the compiler spells it.
var longName = "Foam::Solver<" + strings.Repeat("Foam::Field<double>, ", 20) + "int>::relax(Foam::Field<double> const&) const"

// unevenRun has rank 1 wait for rank 0's work, in each of four steps.
func unevenRun(source string, step int) string {
	text := "0 call 0 1ms main>MPI_Init\n1 call 0 1ms main>MPI_Init\n"
	for now := 1; now < 4*step; now += step {
		for done := 10; done < step; done += 10 {
			text += fmt.Sprintf("0 sample %dms main>\"%s\"@%s:7\n", now+done, longName, source)
		}
		text += fmt.Sprintf("0 call %dms %dms main>MPI_Barrier collective\n", now+step-1, now+step)
		text += fmt.Sprintf("1 call %dms %dms main>MPI_Barrier collective\n", now, now+step)
	}
	return text + fmt.Sprintf("0 call %[1]dms %[1]dms main>MPI_Finalize\n1 call %[1]dms %[1]dms main>MPI_Finalize\n", 4*step+1)
}

func TestTwoRunsLeadWithTheirLengthAndFindingsLeadOn(t *testing.T) {
	source := filepath.Join(t.TempDir(), "relax.C")
	if err := os.WriteFile(source, []byte(strings.Repeat("\n", 6)+"x += y;\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := compared(t, unevenRun(source, 250), unevenRun(source, 100))
	p := s.open("overview")
	expectSaid(t, p, "h1", "Base: "+s.paths[0], "New: "+s.paths[1])
	expectSaid(t, p, "#view-overview > :first-child", "Run length fell from 1.00 s to 400 ms: -60.0%, a speed-up of 2.50")
	const ofNew = "#view-overview .columns > :last-child "
	if shown := expectShown(t, p, ofNew, "Foam::Solver::relax", "Saves about", "Advice: "); strings.Contains(shown, "Field") {
		t.Errorf("the findings spell a long name out:\n%s", shown)
	}

	p.Click(ofNew + `a[href^="#flame"]`)
	p.WaitForView("flame")
	expectEqual(t, "the chosen function", p.Text("#flame-chosen"), longName)
	expectSaid(t, p, "#flame-totals", "CPU Time")
	expectSaid(t, p, "#flame-details > :first-child .hot", "x += y;")
	p.Back()
	p.Click(ofNew + `a[href^="#timeline"]`)
	p.WaitForView("timeline")
	// Only on the new side does rank 1 wait for 99 ms.
	expectSaid(t, p, ".timeline-details", "MPI_Barrier", "99.0 ms")

	p.Load(compared(t, profiledRun, reprofiledRun).html(), "overview")
	expectOnEveryTab(t, p, "The runs differ in rank count: 2 in")
}

func TestChangesEqualTheTextDiff(t *testing.T) {
	s := compared(t, profiledRun, reprofiledRun)
	want := listedAs(t, s.csv("-metrics", "e.totalcpu", "-functions"), "e.totalcpu.base", "e.totalcpu.new", "e.totalcpu.delta")
	p := s.open("overview", "-metrics", "e.totalcpu")
	expectListed(t, p, want)
	if got := p.Texts(functionRows + " div:has(small)"); !slices.Equal(got, []string{"packnew", "</script><b>gone"}) {
		t.Errorf("the marked functions are %q", got)
	}
	if got := p.Texts(functionRows + " .profile-noise"); !slices.Equal(got, []string{"~ +10.0 ms"}) {
		t.Errorf("the changes within noise are %q", got)
	}

	p.Load(recorded(t, profiledRun, reprofiledRun).html("-metrics", "e.totalcpu", "-compare", "on"), "overview")
	expectListed(t, p, want)
}

func TestPageComparesNoMoreThanTwo(t *testing.T) {
	_, err := recorded(t, profiledRun, profiledRun, profiledRun).try("-compare", "on", "-html", filepath.Join(t.TempDir(), "r.html"))
	if err == nil || !strings.Contains(err.Error(), "compares two") {
		t.Errorf("got %v", err)
	}
}
