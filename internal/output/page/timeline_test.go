package page_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	analysed "github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/page/timeline"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/browsertest"
)

// In timelineRun, rank 0's Waitall waits 30 ms for rank 2, which then waits for nobody at the barrier.
const timelineRun = `
	inside view=whole
	variable queue name="<i>queue" class=level
	0 call 0ms 100ms main>MPI_Init
	0 call 101ms 102ms main>MPI_Irecv post peer=1 request=a
	0 call 102ms 103ms main>MPI_Irecv post peer=2 request=b reading variable=queue value=2
	0 call 120ms 160ms main>"</script><b>"@halo.c:7>MPI_Waitall receive peer=1 tag=5 bytes=64 request=a receive peer=2 tag=6 bytes=2048 request=b inactive variable=queue
	0 call 170ms 195ms main>MPI_Barrier collective inner-receive peer=2 at=194ms reading variable=queue value=1
	0 call 200ms 210ms main>MPI_Finalize
	1 call 0ms 100ms main>MPI_Init
	1 call 110ms 111ms main>MPI_Send send peer=0 tag=5 bytes=64
	1 call 175ms 195ms main>MPI_Barrier collective
	1 call 200ms 210ms main>MPI_Finalize
	2 call 0ms 100ms main>MPI_Init
	2 sample 130ms main>"operator<<"
	2 call 150ms 152ms main>late>MPI_Send send peer=0 tag=6 bytes=2048
	2 call 190ms 195ms main>MPI_Barrier collective inner-send peer=0 at=191ms
	2 call 200ms 210ms main>MPI_Finalize`

// timelineState is what a timeline's canvas says that it shows.
type timelineState struct{ From, To, FirstRow, EndRow, Arrows float64 }

func timelineStates(p *browsertest.Page) []timelineState {
	return browsertest.Eval[[]timelineState](p, `[...document.querySelectorAll(".timeline-rows")].map(({dataset: d}) =>
		({From: +d.from, To: +d.to, FirstRow: +d.firstRow, EndRow: +d.endRow, Arrows: +d.arrows}))`)
}

// timelinePoint returns the place of a moment, in milliseconds, on the middle of a row of the first timeline.
func timelinePoint(p *browsertest.Page, row, milliseconds float64) browsertest.Point {
	const gutter, axis = 76, 26
	box, s := p.Box(".timeline-rows"), timelineStates(p)[0]
	return browsertest.Point{
		X: box.X + gutter + (box.Width-gutter)*(milliseconds*1e6-s.From)/(s.To-s.From),
		Y: box.Y + axis + (box.Height-axis)*(row+0.5-s.FirstRow)/(s.EndRow-s.FirstRow),
	}
}

func expectOnTimeline[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectTimelineSpan(t *testing.T, p *browsertest.Page, what string, from, to float64) {
	t.Helper()
	for _, s := range timelineStates(p) {
		if math.Abs(s.From/1e6-from) > 0.5 || math.Abs(s.To/1e6-to) > 0.5 {
			t.Errorf("%s: the view is from %.1f to %.1f ms, want %v to %v", what, s.From/1e6, s.To/1e6, from, to)
		}
	}
}

func timelineSelection(p *browsertest.Page) string {
	return p.Text(".timeline-details h2") + " on " + p.Text(".timeline-place")
}

// expectViewIsKept leaves the present view, and expects its address to bring all of it back.
func expectViewIsKept(t *testing.T, p *browsertest.Page, what string) {
	t.Helper()
	const view = `[...document.querySelectorAll("#view-timeline :is(input, select, .timeline-rows, .timeline-legend, aside)")].map((e) =>
		[e.checked, e.value, e.textContent.replace(/\.\d%/g, ""), ...Object.values(e.dataset).map(Math.round)].join())`
	p.Wait(`location.hash === document.querySelector(".timeline-address").hash`)
	address, before := browsertest.Eval[string](p, "location.hash"), browsertest.Eval[[]string](p, view)
	p.Go("timeline")
	if reflect.DeepEqual(browsertest.Eval[[]string](p, view), before) {
		t.Errorf("%s: the bare address has not brought back the first view", what)
	}
	p.Go(address)
	expectOnTimeline(t, what+" at "+address, browsertest.Eval[[]string](p, view), before)
}

func TestTimelineLeadsFromAWaitToItsCause(t *testing.T) {
	run := recorded(t, timelineRun)
	p := run.open("timeline")
	p.ClickAt(timelinePoint(p, 0, 130))
	expectOnTimeline(t, "the selection", timelineSelection(p), "MPI_Waitall on rank 0")
	expectOnTimeline(t, "the facts", p.Rows(".timeline-facts tr"), [][]string{
		{"Start", "120000000"}, {"Duration", "40000000"}, {"Waiting", "30000000"}, {"… for a late sender", "30000000"},
	})
	expectOnTimeline(t, "the stack", p.Texts(".timeline-stack li"), []string{"MPI_Waitall", "</script><b>halo.c:7", "main"})
	expectOnTimeline(t, "the heading", p.Text(".timeline-details h3"), "Completed 2 messages")
	messages := run.csv("-messages")
	var listed [][]string
	for _, m := range messages {
		listed = append(listed, []string{m["from"], m["to"], m["tag"], m["bytes"], "Show"})
	}
	expectOnTimeline(t, "the messages", p.Rows(".timeline-completed tbody tr"), listed)

	p.Click(".timeline-cause")
	expectOnTimeline(t, "the cause", timelineSelection(p), "MPI_Send on rank 2")
	expectTimelineSpan(t, p, "at the cause", 100, 180)

	p.ClickAt(timelinePoint(p, 1, 155)) // halfway along the arrow from rank 2
	m := messages[1]
	expectOnTimeline(t, "the message", p.Rows(".timeline-facts tr"), [][]string{
		{"From rank", m["from"]}, {"To rank", m["to"]}, {"Tag", m["tag"]}, {"Size", m["bytes"]},
		{"Sent", nanoseconds(t, m["send_time"])}, {"Received", nanoseconds(t, m["receive_time"])}, {"From send to receipt", "10000000"},
	})
	expectOnTimeline(t, "its ends", p.Texts(".timeline-end"), []string{"MPI_Send on rank 2 →", "MPI_Irecv on rank 0 →", "MPI_Waitall on rank 0 →"})
	expectViewIsKept(t, p, "a message")

	p.Go("timeline?rank=0&at=0.18&from=0.1&to=0.2")
	expectOnTimeline(t, "the addressed call", timelineSelection(p), "MPI_Barrier on rank 0")
	expectOnTimeline(t, "the messages inside it", len(p.Rows(".timeline-inner tbody tr")), 1)
	p.Focus(".timeline-rows")
	p.Press(browsertest.Enter)
	expectOnTimeline(t, "the late rank", timelineSelection(p), "MPI_Barrier on rank 2")
	p.Press(browsertest.ArrowUp + browsertest.ArrowLeft)
	expectOnTimeline(t, "after arrow keys", timelineSelection(p), "MPI_Send on rank 1")
}

func TestTimelineZoomsPansAndTells(t *testing.T) {
	run := recorded(t, timelineRun)
	p := run.open("timeline")
	expectTimelineSpan(t, p, "at first", 100, 200)
	wait, _ := strconv.ParseFloat(run.csv("-metrics", "e.mpiwait", "-functions")[0]["e.mpiwait"], 64)
	share := browsertest.Eval[float64](p, `+document.querySelector(".timeline-legend li:last-child b").dataset.value`)
	if math.Abs(share*0.3-wait) > 1e-9 {
		t.Errorf("waiting is %v of three ranks' 100 ms, but the function list has %v s", share, wait)
	}

	p.Hover(timelinePoint(p, 2, 125))
	expectOnTimeline(t, "computing", p.Texts(".timeline-tooltip div"), []string{"Computing", "rank 2 · 50.0 ms between calls", "By 1 clock sample", "100.0% in operator<<"})
	for at, want := range map[float64]string{130: "rank 0: 2", 170: "rank 0: inactive"} {
		p.Hover(browsertest.Point{X: timelinePoint(p, 0, at).X, Y: p.Box(".timeline-track").At(0, 0.5).Y})
		expectOnTimeline(t, "the variable", p.Texts(".timeline-tooltip div"), []string{"<i>queue", want})
	}
	expectOnTimeline(t, "the variable's lines", p.Texts(".timeline-line"), []string{"rank 0"})
	for i, layer := range []string{"inner", "messages"} {
		p.Click("input[name=" + layer + "]")
		expectOnTimeline(t, "arrows without "+layer, timelineStates(p)[0].Arrows, []float64{2, 0}[i])
	}

	p.Drag(timelinePoint(p, 1, 120), timelinePoint(p, 1, 160))
	expectTimelineSpan(t, p, "after a drag", 120, 160)
	p.Drag(timelinePoint(p, 1, 150), timelinePoint(p, 1, 140), browsertest.Shift)
	expectTimelineSpan(t, p, "after panning", 130, 170)
	p.Press("+d")
	expectTimelineSpan(t, p, "after keys", 144, 164)
	p.Choose("select[name=variables]", "none")
	p.Choose("select[name=colour]", "functions")
	expectViewIsKept(t, p, "zoom, layers, colours and variables")
	p.Focus(".timeline-rows")
	p.Wheel(timelinePoint(p, 1, 150), 0, -200)
	p.Wait(`document.querySelector(".timeline-rows").dataset.to < 160e6`)
	p.Press("0")
	expectTimelineSpan(t, p, "after a reset", 100, 200)
}

func TestTimelineNamesPartnersOutsideTheSelection(t *testing.T) {
	p := recorded(t, timelineRun).open("timeline?rank=0&at=0.14", "-rank_select", "0", "-time_select", "0.13-0.165")
	expectOnTimeline(t, "the rows", timelineStates(p)[0].EndRow, 1)
	expectOnTimeline(t, "the messages", p.Rows(".timeline-completed tbody tr"), [][]string{{"1", "0", "5", "64", "Show"}, {"2", "0", "6", "2048", "Show"}})
	p.Click(".timeline-cause")
	expectOnTimeline(t, "the cause", timelineSelection(p), "MPI_Send on rank 2")
	expectViewIsKept(t, p, "a call that is not drawn")
}

func TestTimelinesOfAComparisonZoomTogether(t *testing.T) {
	p := compared(t, timelineRun, "0 call 0ms 50ms main>MPI_Init\n0 call 300ms 310ms main>MPI_Finalize").open("timeline")
	expectOnTimeline(t, "the timelines", len(timelineStates(p)), 2)
	expectTimelineSpan(t, p, "at first", 50, 300)
	p.Drag(timelinePoint(p, 1, 120), timelinePoint(p, 1, 160))
	expectTimelineSpan(t, p, "after a drag", 120, 160)

	expectOnTimeline(t, "the headings", browsertest.Eval[[]string](p, `[...document.querySelectorAll(".timeline-side h2")].map((h) => h.textContent.split(":")[0])`), []string{"Base", "New"})

	p.Load(compared(t, timelineRun, timelineRun).html(), "timeline?side=2&rank=2&at=0.151")
	expectOnTimeline(t, "the side of the selection", p.Text(".timeline-which")[:4], "New:")
	expectViewIsKept(t, p, "a selection under New")
	p.Resize(1400, 400)
	p.Run("scrollTo(0, 0)")
	p.Go("timeline?side=2&rank=0")
	if !browsertest.Eval[bool](p, `document.querySelectorAll(".timeline-rows")[1].getBoundingClientRect().top < innerHeight - 60`) {
		t.Error("a link to a rank of New leaves it out of the window")
	}

	p.Load(compared(t, timelineRun, "settings mpi=false\n0 sample 1 main").html(), "timeline")
	if text := p.Text(".timeline-side:last-of-type"); len(timelineStates(p)) != 1 || !strings.Contains(text, "no calls to draw") {
		t.Errorf("a side without calls shows %q", text)
	}
}

const summedRoom = 2000

// openSummed lets a small budget stand in for a large run.
func (s subject) openSummed(address string) *browsertest.Page {
	t := s.t
	t.Helper()
	e, err := experiment.Open(s.paths[0])
	if err != nil {
		t.Fatal(err)
	}
	summed, err := timeline.Build(t.Context(), report.Subject{analysed.New(e)}, 30_000)
	if err != nil {
		t.Fatal(err)
	}
	summed.Heat.Room = summedRoom
	data, err := json.Marshal([]any{summed})
	if err != nil {
		t.Fatal(err)
	}
	p := s.open("overview")
	p.Run(`document.getElementById("data-timeline").textContent = ` + browsertest.Quote(string(data)))
	p.Go(address)
	return p
}

func TestASummedTimelineGivesTheCommandForItsDetail(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for call := range 6000 {
		fmt.Fprintf(&text, "%d call %dus %dus main>MPI_Barrier collective\n", call%3, call/3*100+random.IntN(50), call/3*100+60)
	}
	// The calls are a burst at the start of a long run, in which every rank solves and then saves.
	for rank := range 3 {
		for ms := 210; ms <= 2000; ms += 10 {
			fmt.Fprintf(&text, "%d sample %dms main>%s\n", rank, ms, map[bool]string{true: "solve", false: "save"}[ms <= 1000])
		}
	}
	run := recorded(t, text.String())
	p := run.openSummed("timeline?from=0.05&to=0.06")
	if note := p.Text(".timeline-summed"); !strings.HasPrefix(note, "6,000 calls do not fit in one page, so they are summed") {
		t.Errorf("the note is %q", note)
	}
	settings := []string{"-rank_select", "0-2", "-time_select", "0.05-0.06"}
	expectOnTimeline(t, "the command", p.Text(".timeline-command"), "erprint "+strings.Join(settings, " ")+" -html detail.html "+run.paths[0])
	const waiting = `+document.querySelector(".timeline-legend li:last-child b").dataset.value`
	binned := browsertest.Eval[float64](p, waiting)
	for part, likely := range map[string]bool{"from=0&to=0.1": false, "from=0&to=0.02": true, "from=0.2&to=2": true} {
		p.Go("timeline?" + part)
		expectOnTimeline(t, "a promise of every call "+part, strings.Contains(p.Text(".timeline-summed"), "likely to have every call"), likely)
	}
	p.Go("timeline?from=0.5&to=1.5&colour=functions")
	if shares := legendShares(p); math.Abs(shares["solve"]-0.5) > 0.1 || math.Abs(shares["save"]-0.5) > 0.1 {
		t.Errorf("the summed functions have the shares %v", shares)
	}

	p.Load(run.html(settings...), "timeline")
	if exact := browsertest.Eval[float64](p, waiting); exact == 0 || math.Abs(binned-exact) > 0.01 {
		t.Errorf("waiting is %v of the summed view, and %v of its detail", binned, exact)
	}
}

// In phasedRun, rank 0 waits for rank 1, which was waiting for rank 2's solve. Rank 1 then makes three calls at one instant.
const phasedRun = `
	0 call 0ms 10ms main>MPI_Init
	0 sample 30ms main>read@a.c:1>libc.so!memcpy cpu=20ms
	0 call 30ms 115ms main>MPI_Recv receive peer=1
	1 call 0ms 10ms main>MPI_Init
	1 sample 30ms main>read@a.c:1>libc.so!strtod cpu=20ms
	1 call 30ms 112ms main>MPI_Recv receive peer=2
	1 call 113ms 113ms main>MPI_Comm_rank
	1 call 113ms 113ms main>MPI_Comm_size
	1 call 113ms 115ms main>MPI_Send send peer=0
	2 call 0ms 10ms main>MPI_Init
	2 sample 30ms main>read@a.c:1>libc.so!memcpy cpu=20ms
	2 sample 60ms main>solve@a.c:2>factor@a.c:3 cpu=30ms
	2 sample 70ms main>solve@a.c:2>smooth@a.c:4 cpu=10ms
	2 sample 110ms main>solve@a.c:2>factor@a.c:5 cpu=40ms
	2 call 110ms 115ms main>MPI_Send send peer=1`

func TestTimelineTellsOfComputing(t *testing.T) {
	p := recorded(t, phasedRun).open("timeline")
	expectOnTimeline(t, "a stretch of three functions", pointAt(p, 2, 65),
		[]string{"Computing", "rank 2 · 100 ms between calls", "By 4 clock samples", "70.0% in factor", "20.0% in memcpy", "10.0% in smooth"})

	p.ClickAt(timelinePoint(p, 0, 60))
	p.Click(".timeline-behind")
	expectOnTimeline(t, "the computing behind two waits", timelineSelection(p), "Computing on rank 2")
	expectOnTimeline(t, "its functions", p.Texts(".timeline-stack li"), []string{"factor70.0%", "memcpy20.0%", "smooth10.0%"})
	p.Back()
	p.Wait(`document.querySelector(".timeline-details h2").textContent === "MPI_Recv"`)
	p.Focus(".timeline-rows")
	p.Press("c")
	expectViewIsKept(t, p, "selected computing")

	p.Go("timeline?from=0.01&to=0.11&colour=functions")
	shares := legendShares(p)
	for function, milliseconds := range map[string]float64{"factor": 70, "read": 60, "smooth": 10, "Other computing": 0} {
		if math.Abs(shares[function]-milliseconds/300) > 1e-6 {
			t.Errorf("%s has %v of 300 ms, want %v ms", function, shares[function], milliseconds)
		}
	}
	at := timelinePoint(p, 2.25, 90)
	if !browsertest.Eval[bool](p, fmt.Sprintf(`{
		const canvas = document.querySelector(".timeline-rows"), box = canvas.getBoundingClientRect();
		const [red, green, blue] = canvas.getContext("2d").getImageData(%v - box.x, %v - box.y, 1, 1).data;
		getComputedStyle(document.querySelector(".timeline-legend i")).backgroundColor === "rgb(" + [red, green, blue].join(", ") + ")";
	}`, at.X, at.Y)) {
		t.Error("factor is not drawn in the colour of its key")
	}

	for i, call := range []string{"MPI_Send", "MPI_Comm_size", "MPI_Comm_rank"} {
		p.Go("timeline?rank=1&at=0.114")
		p.Focus(".timeline-rows")
		p.Press(strings.Repeat(browsertest.ArrowLeft, i))
		expectViewIsKept(t, p, call)
		expectOnTimeline(t, "one of three calls at one instant", timelineSelection(p), call+" on rank 1")
	}

	p.Resize(360, 640)
	p.Go("timeline?rank=2&at=0.112")
	if !browsertest.Eval[bool](p, `{
		const [rows, details] = [".timeline-rows", ".timeline-details"].map((part) => document.querySelector(part).getBoundingClientRect());
		const lastRow = rows.bottom - 38, view = document.querySelector("#view-timeline");
		lastRow > 0 && lastRow < details.top && details.bottom <= innerHeight + 1 && view.scrollWidth <= innerWidth;
	}`) {
		t.Error("a phone does not show both the selected call and its details")
	}

	for _, dark := range []bool{false, true} {
		p.Dark(dark)
		least := browsertest.Eval[float64](p, `import("waitall/timeline/kinds.js").then(({readPalette}) => {
			const light = (channels) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, c) =>
				sum + weight * (channels[c] <= 10 ? channels[c] / 3294.6 : ((channels[c] / 255 + 0.055) / 1.055) ** 2.4), 0.05);
			const {kinds, texts} = readPalette(false), parse = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
			return Math.min(...kinds.map((ground, kind) => Math.exp(Math.abs(Math.log(light(ground) / light(parse(texts[kind])))))));
		})`)
		if !(least >= 4.5) {
			t.Errorf("with dark %v, a name in a bar has a contrast of %.2f", dark, least)
		}
	}
}

func TestTheManualsTimelineAddressWorks(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reference/html.md")
	if err != nil {
		t.Fatal(err)
	}
	address := regexp.MustCompile("timeline\\?[^`]+").Find(manual)
	p := recorded(t, `
		3 call 0ms 10ms main>MPI_Init
		3 call 155ms 165ms main>MPI_Barrier
		3 call 290ms 300ms main>MPI_Finalize`).open(string(address))
	expectTimelineSpan(t, p, string(address), 150, 170)
	expectOnTimeline(t, "the selection", timelineSelection(p), "MPI_Barrier on rank 3")
}

func TestTimelineDoesNotMislead(t *testing.T) {
	// Rank 0 hangs, and is sampled until 3 s. Rank 1 enters its last call as the job ends.
	run := recorded(t, `
		inside view=missing reason="nothing went through UCX"
		0 unfinished 1s main>MPI_Recv peer=1
		0 sample 3s main>MPI_Recv
		1 call 0s 1s main>MPI_Init
		1 unfinished 4s main>MPI_Barrier`)
	p := run.open("timeline")
	p.ClickAt(timelinePoint(p, 0, 3500))
	expectOnTimeline(t, "a stuck call", p.Rows(".timeline-facts tr"), [][]string{
		{"Start", "1000000000"}, {"Hung for at least", "2000000000"}, {"Until the job's end", "3000000000"},
	})
	p.ClickAt(timelinePoint(p, 1, 4300))
	expectOnTimeline(t, "the last to be stuck", timelineSelection(p), "MPI_Barrier on rank 1")
	expectOnTimeline(t, "its facts", p.Rows(".timeline-facts tr"), [][]string{{"Start", "4000000000"}, {"Hung for", "not recorded"}})
	for _, why := range []string{browsertest.Eval[string](p, `document.querySelector("label:has([name=inner])").title`), p.Text(".timeline-side")} {
		if !strings.Contains(why, "nothing went through UCX") {
			t.Errorf("the reason for no inner messages is not in %q", why)
		}
	}
	for address, want := range map[string]string{"rank=2": "no row", "from=5&to=6": "from 0 s to 4.6 s", "rank=1&from=3&to=6": ""} {
		p.Go("timeline?" + address)
		if got := p.Text(".timeline-missing"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("the note on %s is %q, want %q", address, got, want)
		}
	}

	p.Load(recorded(t, `
		inside view=whole
		0 call 10ms 20ms main>MPI_Ibcast collective request=a
		0 call 25ms 35ms main>MPI_Isend send peer=1 request=b inner-receive peer=1 bytes=4 request=a at=30ms
		0 call 40ms 50ms main>MPI_Waitall done request=a done request=b
		1 call 20ms 22ms main>MPI_Ibcast collective request=a inner-send peer=0 bytes=4 request=a at=21ms
		1 call 40ms 50ms main>MPI_Wait done request=a`).html(), "timeline?rank=0&at=0.03")
	expectOnTimeline(t, "the messages inside "+timelineSelection(p), len(p.Rows(".timeline-inner tbody tr")), 0)
	p.Go("timeline?rank=0&at=0.015")
	p.Click(".timeline-inner button")
	expectOnTimeline(t, "the broadcast's message", p.Text(".timeline-details h2"), "Message inside MPI_Ibcast")

	// Steps that are all alike must look so, however many fall on a pixel.
	var steps strings.Builder
	for ms := 0; ms < 1000; ms += 5 {
		fmt.Fprintf(&steps, "0 call %dms %dms main>MPI_Barrier\n", ms, ms+2)
	}
	p.Load(recorded(t, steps.String()).html(), "timeline")
	for _, width := range []int{1280, 900, 570, 370} {
		p.Resize(width, 800)
		p.Settle()
		heights := browsertest.Eval[[]int](p, `{
			const strip = document.querySelector(".timeline-strip canvas"), context = strip.getContext("2d");
			Array.from({length: strip.width - 106}, (_, x) => new Uint32Array(context.getImageData(91 + x, 0, 1, strip.height).data.buffer))
				.map((column) => column.filter((pixel) => pixel === column.at(-1)).length);
		}`)
		if low, high := slices.Min(heights), slices.Max(heights); low < 14 || high > 15 { // two fifths of 36 pixels
			t.Errorf("in a window of %d pixels, the barrier is from %d to %d high in the strip", width, low, high)
		}
	}
}
