package page_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// In hybridRun, rank 0's worker idles from 500 ms on. Rank 1 sleeps for 300 ms, and then has a core for half of 400.
const hybridRun = `
	0 call 0ms 100ms main>MPI_Init
	0 sample 500ms main>sweep cpu=400ms ompwork leader=1
	0 call 500ms 900ms main>MPI_Barrier collective
	0 sample 900ms main>MPI_Barrier cpu=0 sleep time=400ms ompwork leader=1 idlers=1
	0 call 900ms 1000ms main>MPI_Finalize
	0.2 sample 500ms main>sweep cpu=400ms ompwork leader=1
	0.2 sample 700ms "<OMP-idle>" cpu=200ms ompwait leader=1
	0.2 sample 900ms "<OMP-idle>" cpu=0 sleep time=200ms ompwait leader=1
	1 call 0ms 100ms main>MPI_Init
	1 sample 250ms main>"<b>save"@io.py:7 cpu=0 sleep time=150ms
	1 sample 400ms main>"<b>save"@io.py:7 cpu=0 sleep time=150ms
	1 sample 800ms main>solve cpu=200ms waitcpu time=200ms
	1 call 800ms 900ms main>MPI_Barrier collective
	1 call 900ms 1000ms main>MPI_Finalize`

func pointAt(p *browsertest.Page, row, milliseconds float64) []string {
	p.Hover(timelinePoint(p, row, milliseconds))
	return p.Texts(".timeline-tooltip div")
}

func legendShares(p *browsertest.Page) map[string]float64 {
	return browsertest.Eval[map[string]float64](p, `Object.fromEntries([...document.querySelectorAll(".timeline-legend li")].map((li) =>
		[li.children[1].textContent, +li.children[2].dataset.value]))`)
}

func TestOverviewHasTheBreakdownAndTheHybridEfficiencies(t *testing.T) {
	run := recorded(t, hybridRun)
	p := run.open("overview")
	want := map[string]string{}
	for _, row := range run.csv("-breakdown") {
		if row["name"] != "total" && row["value"] != "0" {
			want[row["name"]] = nanoseconds(t, row["value"])
		}
	}
	expectOnTimeline(t, "the parts", browsertest.Eval[map[string]string](p,
		`Object.fromEntries([...document.querySelectorAll(".overview-legend li")].map(({dataset}) => [dataset.key, dataset.value]))`), want)
	expectOnTimeline(t, "the efficiencies", len(p.Texts(".overview-efficiency")), 7)
	p.Click(`[data-key="sleep"] a`)
	p.Wait(`document.querySelector("#flame-metric")?.value === "sleep"`)

	p.Load(recorded(t, timelineRun).html(), "overview")
	if shown := expectShown(t, p, ".overview-legend", "Outside MPI", "MPI wait"); strings.Contains(shown, "Computing") {
		t.Errorf("a run that was not watched has the parts %q", shown)
	}
	expectOnTimeline(t, "its efficiencies", len(p.Texts(".overview-efficiency")), 5)
}

func TestTimelineTellsWaitsOutsideMPIFromComputing(t *testing.T) {
	p := recorded(t, hybridRun).open("timeline")
	expectOnTimeline(t, "a worker", pointAt(p, 1, 300), []string{"Computing", "rank 0, thread 2", "By 1 clock sample", "100.0% in sweep"})
	expectOnTimeline(t, "an idle worker", pointAt(p, 1, 800), []string{"OpenMP wait 100.0%", "in <OMP-idle>", "rank 0, thread 2"})
	expectOnTimeline(t, "sleep", pointAt(p, 2, 200), []string{"Blocked 100.0%", "in <b>save (io.py:7) ← main", "rank 1 · 700 ms between calls"})
	expectOnTimeline(t, "a shared core", pointAt(p, 2, 600), []string{
		"Computing 50.0%", "rank 1 · 700 ms between calls", "By 1 clock sample", "100.0% in solve", "Waiting for a core 50.0%", "in solve ← main",
	})
	shares := legendShares(p)
	for kind, milliseconds := range map[string]float64{"Computing": 1000, "Blocked": 300, "Waiting for a core": 200, "OpenMP wait": 400} {
		if math.Abs(shares[kind]-milliseconds/2400) > 1e-6 {
			t.Errorf("%s has %v of 2400 ms, want %v ms", kind, shares[kind], milliseconds)
		}
	}

	// WCAG asks 3:1 of a pattern, against its own ground and against computing.
	for _, dark := range []bool{false, true} {
		p.Dark(dark)
		least := browsertest.Eval[float64](p, `{
			const light = (name) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, c) => {
				const hex = getComputedStyle(document.documentElement).getPropertyValue("--timeline-" + name).substr(1 + 2 * c, 2);
				return sum + weight * ((parseInt(hex, 16) / 255 + 0.055) / 1.055) ** 2.4;
			}, 0.05);
			Math.min(...[8, 9, 10].flatMap((kind) => [kind, 0].map((ground) => Math.exp(Math.abs(Math.log(light(kind + "-mark") / light(ground)))))));
		}`)
		if !(least >= 3) {
			t.Errorf("with dark %v, a pattern has a contrast of %.2f", dark, least)
		}
	}
}

// The rank sleeps whenever it is outside MPI, which is for half of each millisecond. Every other sample finds it so.
func TestSleepAmongShortCallsIsNeverComputing(t *testing.T) {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for ms := range 4000 {
		start := 1000*ms + random.IntN(400)
		fmt.Fprintf(&text, "0 call %dus %dus main>MPI_Barrier\n", start, start+500)
		if ms%20 == 19 {
			fmt.Fprintf(&text, "0 sample %dms main>nap cpu=0 sleep time=10ms\n", ms+1)
		}
	}
	run := recorded(t, text.String())
	for name, p := range map[string]*browsertest.Page{"every call": run.open("timeline"), "bins": run.openSummed("timeline")} {
		if shares := legendShares(p); math.Abs(shares["Blocked"]-0.5) > 0.005 || shares["Computing"] > 0.005 {
			t.Errorf("with %s, the shares are %v", name, shares)
		}
		if name == "bins" && !slices.Contains(pointAt(p, 0, 2000), "in nap ← main") {
			t.Errorf("a bin says %q", pointAt(p, 0, 2000))
		}
	}
}
