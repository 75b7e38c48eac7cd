package page_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// scaledRuns divide 8 s among 4, 1 and 2 ranks, after 2 s on each. The ranks then wait for a second more for each rank.
func scaledRuns(t *testing.T) subject {
	t.Helper()
	var texts []string
	for _, ranks := range []int{4, 1, 2} {
		var text strings.Builder
		for rank := range ranks {
			fmt.Fprintf(&text, "%[1]d call 0 1 main>MPI_Init\n%[1]d sample 3 main>setup cpu=2\n%[1]d sample %[2]d main>kernel cpu=%[3]d\n"+
				"%[1]d call %[2]d %[4]d main>MPI_Barrier\n%[1]d call %[4]d %[4]d main>MPI_Finalize\n", rank, 3+8/ranks, 8/ranks, 3+8/ranks+ranks)
		}
		texts = append(texts, strings.ReplaceAll(text.String(), "setup", "setup&amp;<b"))
	}
	s := recorded(t, texts...)
	renamed := filepath.Join(t.TempDir(), "<img src=x>&amp;.er")
	if err := os.Rename(s.paths[0], renamed); err != nil {
		t.Fatal(err)
	}
	s.paths[0] = renamed
	return s
}

// readOff returns the cores and the value of a series' marks, as a reader finds them from the labels of the axes.
func readOff(p *browsertest.Page, chart int, class string) [][2]float64 {
	return browsertest.Eval[[][2]float64](p, fmt.Sprintf(`{
		const plot = document.querySelectorAll(".plot")[%d];
		const read = (axis, along, at, logarithmic) => {
			const ticks = [...plot.querySelectorAll(axis)].map((e) => [parseFloat(e.getAttribute(along)), Number(e.textContent)]);
			const [[a, from], [b, to]] = [ticks[0], ticks.at(-1)], share = (parseFloat(at) - a) / (b - a);
			return logarithmic ? from * (to / from) ** share : from + (to - from) * share;
		};
		[...plot.querySelectorAll(".%s circle")].map((e) =>
			[read(".across", "x", e.getAttribute("cx"), true), read(".upward", "y", e.getAttribute("cy"), %v)]);
	}`, chart, class, chart == 0))
}

func TestScalingPageShowsTheReportsFigures(t *testing.T) {
	s := scaledRuns(t)
	p := s.open("", "-scaling", "strong")
	for _, kind := range []string{"strong", "weak"} {
		// The page ignores a selection, as the reports do.
		p.Load(s.html("-rank_select", "0", "-time_select", "0-2", "-scaling", kind), "")
		runs := s.csv("-scaling", kind)
		var want [][]string
		for _, run := range runs {
			row := []string{run["ranks"], run["threads"]}
			for _, key := range []string{"speedup", "parallel_efficiency", "computation_scalability", "global_efficiency"} {
				row = append(row, fmt.Sprintf("%.3f", figure(t, run[key])))
			}
			want = append(want, append(row, run["experiment"]))
		}
		got := p.Rows("#runs tbody tr")
		for i := range got {
			if length := strings.TrimSuffix(got[i][2], " s"); figure(t, length) != figure(t, runs[i]["elapsed"]) {
				t.Errorf("%s: a run of %s s shows %s", kind, runs[i]["elapsed"], got[i][2])
			}
			got[i] = slices.Delete(got[i], 2, 3)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: the runs (-CSV +page):\n%s", kind, diff)
		}
		for key, marks := range map[string][][2]float64{
			"ranks": readOff(p, 0, "ideal"), "speedup": readOff(p, 0, "whole"), "global_efficiency": readOff(p, 1, "whole"),
			"parallel_efficiency": readOff(p, 1, "parallel"), "computation_scalability": readOff(p, 1, "computation"),
		} {
			if !slices.EqualFunc(marks, runs, func(mark [2]float64, run map[string]string) bool {
				return math.Abs(mark[0]-figure(t, run["ranks"])) < 0.001 && math.Abs(mark[1]-figure(t, run[key])) < 0.001
			}) {
				t.Errorf("%s: %s is drawn at %v, for %v", kind, key, marks, runs)
			}
		}
		want = nil
		for _, loss := range s.csv("-scaling_loss", kind) {
			want = append(want, []string{fmt.Sprintf("%.3f", figure(t, loss["loss"])), loss["name"]})
		}
		if diff := cmp.Diff(want, p.Rows("#losses tbody tr")); diff != "" {
			t.Errorf("%s: the losses (-CSV +page):\n%s", kind, diff)
		}
		if warnings := p.Text("#warnings"); !strings.Contains(warnings, "scaling ignores filters") {
			t.Errorf("%s: the warnings are %q", kind, warnings)
		}
	}

	// Of the 21 s lost, the barrier has 4 × 4 - 1 and setup 3 × 2.
	p.Load(s.html("-scaling_loss", "strong"), "")
	bars := browsertest.Eval[[]string](p, `[...document.querySelectorAll("#losses rect")].map((e) => e.getAttribute("width"))`)
	if want := []string{"100.00%", "71.43%", "28.57%", "0.00%"}; !slices.Equal(bars, want) {
		t.Errorf("the bars are %v, want %v", bars, want)
	}
	if browsertest.Eval[bool](p, `document.querySelector("img, b, script") != null`) {
		t.Error("a name became markup")
	}
	p.Resize(320, 700)
	if width := browsertest.Eval[int](p, "document.documentElement.scrollWidth"); width > 320 {
		t.Errorf("on a phone the page is %d pixels wide", width)
	}
	for _, dark := range []bool{false, true} {
		p.Dark(dark)
		for selector, least := range map[string]float64{
			`"h1, h2, th, td, li, .note", "color"`: 4.5, `"text", "fill"`: 4.5, `".series", "stroke"`: 3, `"rect", "fill"`: 3,
		} {
			if contrast := browsertest.Eval[float64](p, `((selector, property) => {
				const light = (colour) => colour.match(/\d+/g).reduce((sum, value, c) =>
					sum + [0.2126, 0.7152, 0.0722][c] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
				return Math.min(...[...document.querySelectorAll(selector)].map((e) => Math.exp(Math.abs(Math.log(
					light(getComputedStyle(e)[property]) / light(getComputedStyle(e.closest(".card, header")).backgroundColor))))));
			})(`+selector+`)`); !(contrast >= least) {
				t.Errorf("with dark %v, %s has a contrast of %.2f", dark, selector, contrast)
			}
		}
	}
}
