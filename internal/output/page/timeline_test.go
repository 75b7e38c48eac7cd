package page_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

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

	p.Go("timeline?rank=0&at=0.18&from=0.1&to=0.2")
	expectOnTimeline(t, "the addressed call", timelineSelection(p), "MPI_Barrier on rank 0")
	expectOnTimeline(t, "the messages inside it", len(p.Rows(".timeline-inner tbody tr")), 1)
	p.Focus(".timeline-rows")
	p.Press(kb.Enter)
	expectOnTimeline(t, "the late rank", timelineSelection(p), "MPI_Barrier on rank 2")
	p.Press(kb.ArrowUp + kb.ArrowLeft)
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
	expectOnTimeline(t, "computing", p.Texts(".timeline-tooltip div"), []string{"Computing", "rank 2 · 50.0 ms between calls", "Sampled in operator<<"})
	for at, want := range map[float64]string{130: "rank 0: 2", 170: "rank 0: inactive"} {
		p.Hover(browsertest.Point{X: timelinePoint(p, 0, at).X, Y: p.Box(".timeline-track").At(0, 0.5).Y})
		expectOnTimeline(t, "the variable", p.Texts(".timeline-tooltip div"), []string{"<i>queue", want})
	}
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
}

func TestTimelinesOfAComparisonZoomTogether(t *testing.T) {
	p := compared(t, timelineRun, "0 call 0ms 50ms main>MPI_Init\n0 call 300ms 310ms main>MPI_Finalize").open("timeline")
	expectOnTimeline(t, "the timelines", len(timelineStates(p)), 2)
	expectTimelineSpan(t, p, "at first", 50, 300)
	p.Drag(timelinePoint(p, 1, 120), timelinePoint(p, 1, 160))
	expectTimelineSpan(t, p, "after a drag", 120, 160)

	p.Load(compared(t, timelineRun, "settings mpi=false\n0 sample 1 main").html(), "timeline")
	if text := p.Text(".timeline-side:last-of-type"); len(timelineStates(p)) != 1 || !strings.Contains(text, "no calls to draw") {
		t.Errorf("a side without calls shows %q", text)
	}
}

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
	run := recorded(t, text.String())
	p := run.openSummed("timeline?from=0.05&to=0.06")
	if note := p.Text(".timeline-summed"); !strings.HasPrefix(note, "6,000 calls do not fit in one page, so they are summed") {
		t.Errorf("the note is %q", note)
	}
	settings := []string{"-rank_select", "0-2", "-time_select", "0.05-0.06"}
	expectOnTimeline(t, "the command", p.Text(".timeline-command"), "erprint "+strings.Join(settings, " ")+" -html detail.html "+run.paths[0])
	const waiting = `+document.querySelector(".timeline-legend li:last-child b").dataset.value`
	binned := browsertest.Eval[float64](p, waiting)

	p.Load(run.html(settings...), "timeline")
	if exact := browsertest.Eval[float64](p, waiting); exact == 0 || math.Abs(binned-exact) > 0.01 {
		t.Errorf("waiting is %v of the summed view, and %v of its detail", binned, exact)
	}
}
