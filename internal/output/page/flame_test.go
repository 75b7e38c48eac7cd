package page_test

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

const flameRowHeight = 22

// flameBox returns the middle of a row of the graph, at a fraction of its width.
func flameBox(p *browsertest.Page, row int, across float64) browsertest.Point {
	canvas := p.Box("#flame-canvas")
	return canvas.At(across, (float64(row)+0.5)*flameRowHeight/canvas.Height)
}

func expectFlameZoom(t *testing.T, p *browsertest.Page, want string) {
	t.Helper()
	if got := browsertest.Eval[string](p, `document.querySelector("#flame-canvas").dataset.zoomed`); got != want {
		t.Errorf("the graph is zoomed to %q, want %q", got, want)
	}
}

func TestFlameGraphZoomsAndSearches(t *testing.T) {
	p := recorded(t, profiledRun).open("flame")
	expectSaid(t, p, "#flame-chosen", "kernel")
	// Under main, solve has 70% of the width, and the next function 20%.
	p.Hover(flameBox(p, 2, 0.8))
	expectSaid(t, p, "#flame-tip", "</script><b>", "200 ms, 20.0%")
	p.ClickAt(flameBox(p, 2, 0.65))
	expectFlameZoom(t, p, "solve")
	p.Hover(flameBox(p, 3, 0.95))
	expectSaid(t, p, "#flame-tip", "refine", "300 ms, 30.0% of the total; 30.0 ms in itself")
	p.Hover(flameBox(p, 3, 0.2))
	expectSaid(t, p, "#flame-tip", "kernel", "This box: 400 ms", "The function's total, over 2 boxes: 600 ms")

	p.Press(browsertest.ArrowDown + browsertest.ArrowRight + browsertest.Enter)
	expectFlameZoom(t, p, "refine")
	p.Press(browsertest.Backspace)
	expectFlameZoom(t, p, "solve")
	p.Press(browsertest.Escape)
	expectFlameZoom(t, p, "<Total>")

	p.Press(toSearch + "solve")
	expectSaid(t, p, "#flame-found", "700 ms (70.0%)")
	p.Choose("#flame-metric", "mpibytessent")
	expectSaid(t, p, "#flame-found", "64 B (100.0%)")
	p.Choose("#flame-metric", "mpibytesput")
	expectSaid(t, p, "#view-flame", "is zero throughout")
}

func TestCallersAndCalleesEqualTheTextReport(t *testing.T) {
	s := recorded(t, profiledRun)
	want := map[string]map[string]string{}
	for _, row := range s.csv("-metrics", "i.totalcpu", "-callers-callees") {
		if want[row["function"]] == nil {
			want[row["function"]] = map[string]string{}
		}
		want[row["function"]][row["role"]+" "+row["name"]] = nanoseconds(t, row["a.totalcpu"])
	}
	if got := want["solve"]["caller refine"]; got != "200000000" {
		t.Fatalf("refine is charged %s ns of solve, want 200 ms", got)
	}
	p := s.open("flame")
	for function, shares := range want {
		p.Go("flame?metric=totalcpu&function=" + url.QueryEscape(function))
		p.Wait(`document.querySelector("#flame-chosen").textContent === ` + browsertest.Quote(function))
		got := map[string]string{}
		for role, group := range map[string]string{"caller": "callers", "self": "self", "callee": "callees"} {
			for _, row := range p.Rows(`[data-role="` + group + `"] tr:has(td)`) {
				got[role+" "+row[0]] = row[1]
			}
		}
		if !maps.Equal(got, shares) {
			t.Errorf("%s has %v, want %v", function, got, shares)
		}
	}
}

func TestSourceIsAnnotated(t *testing.T) {
	folder := filepath.Join(t.TempDir(), `it's "moved"`)
	var text strings.Builder
	for line := range 40 {
		fmt.Fprintf(&text, "</script><i>line %d\n", line+1)
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "solve.c"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	s := recorded(t, `
		0 sample 1ms main@/old/lost.c:3>solve@/old/solve.c:10 cpu=90ms
		0 sample 2ms main@/old/lost.c:3>solve@/old/solve.c:30>exp cpu=20ms
		0 sample 3ms main@/old/lost.c:3>other@/old/solve.c:12 cpu=900ms
		0 sample 4ms main@/old/lost.c:3>lambda@/old/solve.c:30 cpu=900ms`)
	p := s.open("flame?function=solve", "-pathmap", "/old", folder)
	expectSaid(t, p, "#flame-details", filepath.Join(folder, "solve.c"))
	rows := p.Rows(".flame-source tbody tr")
	if len(rows) != 18 {
		t.Fatalf("got %q, want two lines and four on either side of each", rows)
	}
	want := [][]string{{"##", "90000000", "90000000", "10", "</script><i>line 10"}, {"", "", "20000000", "30", "</script><i>line 30"}}
	if got := [][]string{rows[4], rows[13]}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
	expectEqual(t, "the number of hot lines, beside those of other functions", len(p.Texts(".flame-source .hot")), 1)
	p.Click(`[data-role="callers"] a`)
	p.Wait(`document.querySelector("#flame-chosen").textContent === "main"`)
	expectSaid(t, p, "#flame-details", "The text is missing", "pathmap")
}

func TestDifferentialFlameGraphShowsWhatIsGone(t *testing.T) {
	p := compared(t, profiledRun, reprofiledRun).open("flame?metric=totalcpu")
	// Of both runs' 3,110 ms, solve has 2,410, pack the next 300, and the function that is gone the next 200.
	for _, box := range []struct {
		at     float64
		said   string
		orange bool
	}{
		{2700, "packThis box: base 0, new 300 ms, change +300 ms", true},
		{2900, "</script><b>This box: base 200 ms, new 0, change -200 ms", false},
	} {
		p.Hover(flameBox(p, 2, box.at/3110))
		expectSaid(t, p, "#flame-tip", box.said)
		pixel := browsertest.Eval[[]int](p, fmt.Sprintf(`((c) => [...c.getContext("2d").getImageData(c.width * %g, %d * devicePixelRatio, 1, 1).data])(document.querySelector("#flame-canvas"))`,
			box.at/3110, 2*flameRowHeight+2))
		if red, blue := pixel[0], pixel[2]; red == blue || red > blue != box.orange {
			t.Errorf("%s has the colour %v", box.said, pixel)
		}
	}
	p.Choose("#flame-widths", "0")
	p.Hover(flameBox(p, 2, 0.75))
	expectSaid(t, p, "#flame-tip", "</script><b>")
}

func TestFoldedFlameGraphSaysSo(t *testing.T) {
	// The names alone are more than the page has room for.
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "0 sample %dms main>step%d_%s>leaf cpu=%dms\n", i, i, strings.Repeat("x", 1900), i+1)
	}
	p := recorded(t, text.String()).open("flame?function=leaf&zoom=0")
	expectSaid(t, p, "#view-flame .profile-warning", "<Small stacks>", "-filters")
	expectSaid(t, p, "#flame-details .profile-warning", "Of this function's 4502 s", "missing below")
	p.Hover(flameBox(p, 1, 0.5))
	expectSaid(t, p, "#flame-tip", "mainThis box: 4502 s, 100.0% of the total; 0 in itself")
	p.Hover(flameBox(p, 2, 0.9))
	expectSaid(t, p, "#flame-tip", "narrow callees")
	p.Go("overview")
	expectSaid(t, p, "#overview-list", "smallest functions are left out")
	if got := p.Rows(functionRows)[1][:2]; !slices.Equal(got, []string{"leaf", "4501500000000"}) {
		t.Errorf("the first function is %q", got)
	}
}

func TestLongNamesArePartedAtTheirOwnName(t *testing.T) {
	p := recorded(t, profiledRun).open("overview")
	for _, want := range [][]string{
		{"", "MPI_Send", ""},
		{"ns::Grid<a::b, c<d>>::", "fill", "<int>(std::vector<int> const&) const"},
		{"ns::", "operator<<", "(std::ostream&)"},
		{"Less::", "operator()", "(int, int)"},
		{"(anonymous namespace)::", "step", "()"},
		{"main.(*grid).", "relax", ""},
		{"", "<Total>", ""},
	} {
		name := strings.Join(want, "")
		got := browsertest.Eval[[]string](p, `import("waitall/profile/names.js").then((m) => m.splitName(`+browsertest.Quote(name)+`))`)
		if !slices.Equal(got, want) {
			t.Errorf("%s is parted as %q", name, got)
		}
	}
}

func TestNamesAreCutToTheFunctionsOwn(t *testing.T) {
	p := recorded(t, profiledRun).open("flame")
	p.Run(`import("waitall/profile/names.js").then((names) => { window.splitName = names.splitName })`)
	p.Wait(`window.splitName !== undefined`)
	for name, want := range map[string]string{
		longName: "relax",
		"Foam::Ostream& Foam::operator<< <double, Foam::volMesh>(Foam::Ostream&)": "operator<<",
		"bool std::operator< <a::B>(a::B, a::B)":                                  "operator<",
		"bool std::operator==<a::B>(a::B, a::B)":                                  "operator==",
		"a::B<int>::operator->() const":                                           "operator->",
		"a::B<int>::operator()(a::C)":                                             "operator()",
		"a::B<int>::operator[](a::C)":                                             "operator[]",
	} {
		expectEqual(t, name, browsertest.Eval[string](p, "splitName("+browsertest.Quote(name)+")[1].trim()"), want)
	}
}
