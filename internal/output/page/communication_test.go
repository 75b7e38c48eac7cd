package page_test

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// threeTalkers has each kind of waiting: rank 1 waits 3 ms for a sender, rank 2 waits 6 ms for a
// receiver, and ranks 1 and 2 wait 2 ms and 1 ms in the collective.
const threeTalkers = `
inside view=whole
0 call 0ms 1ms main>MPI_Init
1 call 0ms 1ms main>MPI_Init
2 call 0ms 1ms main>MPI_Init
0 call 5ms 6ms main>early>MPI_Send  send peer=1 bytes=3000
1 call 2ms 7ms main>MPI_Recv  receive peer=0 bytes=3000
0 call 6ms 7ms main>late>MPI_Send  send peer=1 bytes=0
1 call 7ms 8ms main>MPI_Recv  receive peer=0 bytes=0
2 call 2ms 9ms main>late>MPI_Ssend  send peer=0 bytes=100
0 call 8ms 9ms main>MPI_Recv  receive peer=2 bytes=100
0 call 12ms 13ms main>MPI_Allreduce  collective bytes=8  inner-receive peer=1 bytes=8
1 call 10ms 13ms main>MPI_Allreduce  collective bytes=8  inner-send peer=0 bytes=8  inner-send peer=2 bytes=16
2 call 11ms 13ms main>MPI_Allreduce  collective bytes=8  inner-receive peer=1 bytes=16
`

// ringOf has each rank compute for as many microseconds as its number, and send as many bytes to the next.
func ringOf(ranks int) string {
	var text strings.Builder
	for r := range ranks {
		fmt.Fprintf(&text, "%d call 0us 1us main>MPI_Init\n%[1]d call %dus %dus main>MPI_Send send peer=%d bytes=%[1]d\n", r, r+1, r+2, (r+1)%ranks)
		fmt.Fprintf(&text, "%d call %dus 5ms main>MPI_Recv receive peer=%d bytes=%[3]d\n", r, r+2, (r+ranks-1)%ranks)
	}
	return text.String()
}

func commCells(rows []map[string]string, keys ...string) [][]string {
	cells := [][]string{}
	for _, row := range rows {
		var picked []string
		for _, key := range keys {
			picked = append(picked, row[key])
		}
		cells = append(cells, picked)
	}
	return cells
}

func commWantRows(t *testing.T, p *browsertest.Page, card string, want [][]string) {
	t.Helper()
	got := p.Rows(card + " tbody tr")
	slices.SortFunc(got, slices.Compare)
	slices.SortFunc(want, slices.Compare)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s has\n%q, want\n%q", card, got, want)
	}
}

// commWantList compares a card with a report, row for row. The first key is how a row's name begins.
func commWantList(t *testing.T, p *browsertest.Page, card string, report []map[string]string, keys ...string) {
	t.Helper()
	got, want := p.Rows(card+" tbody tr"), commCells(report, keys...)
	for _, row := range want {
		for i, key := range keys {
			if key == "wait" || strings.HasSuffix(key, "time") {
				row[i] = nanoseconds(t, row[i])
			}
		}
	}
	alike := func(got, want []string) bool {
		return strings.HasPrefix(got[0], want[0]) && slices.Equal(got[1:], want[1:])
	}
	if len(got) == 0 || !slices.EqualFunc(got, want, alike) {
		t.Errorf("%s has\n%q, want\n%q", card, got, want)
	}
}

func commWantText(t *testing.T, p *browsertest.Page, selector, want string) {
	t.Helper()
	if got := p.Text(selector); !strings.Contains(got, want) {
		t.Errorf("%s says %q, want %q", selector, got, want)
	}
}

// commCell returns the middle of a cell of the first heat map, which has so many along an edge.
func commCell(p *browsertest.Page, row, column, cells float64) browsertest.Point {
	const margin = 52
	box := p.Box(".comm-matrix canvas")
	size := (box.Width - margin - 2) / cells
	return browsertest.Point{X: box.X + margin + (column+0.5)*size, Y: box.Y + margin + (row+0.5)*size}
}

func TestCommunicationEqualsTheTextReports(t *testing.T) {
	s := recorded(t, threeTalkers)
	p := s.open("communication")
	commWantRows(t, p, ".comm-times", [][]string{
		{"0", "", "8000000", "5000000", "0", "0", "0"},
		{"1", "", "3000000", "5000000", "3000000", "0", "2000000"},
		{"2", "", "3000000", "3000000", "0", "6000000", "1000000"},
	})
	for _, settings := range [][]string{nil, {"-rank_select", "1-2"}, {"-filters", `FNAME("late") SOME IN STACK`}} {
		p.Load(s.html(settings...), "communication")
		report := func(commands ...string) []map[string]string { return s.csv(slices.Concat(settings, commands)...) }
		commWantRows(t, p, ".comm-pairs", commCells(report("-matrix"), "from", "to", "messages", "bytes"))
		commWantRows(t, p, ".comm-sizes", commCells(report("-sizes"), "min_size", "messages", "bytes"))
		p.Choose("select[name=kind]", "inside")
		commWantRows(t, p, ".comm-pairs", commCells(report("-collmatrix"), "from", "to", "messages", "bytes"))

		commWantList(t, p, ".comm-callsites", report("-callsites"), "call", "calls", "time", "wait", "bytes", "min_rank_time", "max_rank_time")
		commWantList(t, p, ".comm-communicators", report("-communicators"), "name", "calls", "time", "wait", "bytes", "size", "count")

		parts := []string{"e.mpiwork", "e.mpilatesender", "e.mpilatereceiver", "e.mpicollwait"}
		ranks, rows := report("-metrics", strings.Join(parts, ":"), "-ranks"), p.Rows(".comm-times tbody tr")
		if len(rows) != len(ranks) {
			t.Fatalf("with %q the page has ranks %q, want %q", settings, rows, ranks)
		}
		for i, row := range rows {
			for n, got := range row[len(row)-len(parts):] {
				if want := nanoseconds(t, ranks[i][parts[n]]); got != want || row[0] != ranks[i]["rank"] {
					t.Errorf("with %q rank %s has %s = %s, want %s", settings, row[0], parts[n], got, want)
				}
			}
		}
	}
	commWantText(t, p, ".comm-times", "Computing is left out")
	commWantText(t, p, ".comm-remarks", `filter: FNAME("late")`)
	p.Go("communication?from=0&to=2")
	commWantText(t, p, ".comm-readout", "From 0 to 2: none selected")
	p.Click(".comm-callsites a")
	p.WaitForView("flame")
	if got := p.Address(); !strings.Contains(got, "function=late") {
		t.Errorf("the first call site leads to %s", got)
	}
}

func TestHeatMapAnswersMouseAndKeys(t *testing.T) {
	p := recorded(t, threeTalkers).open("communication")
	commWantText(t, p, ".comm-readout", "In all: 3 messages, 3,100 B")
	p.Hover(commCell(p, 0, 1, 3))
	commWantText(t, p, ".comm-readout", "From 0 to 1: 2 messages, 3,000 B")
	p.Focus(".comm-matrix canvas")
	p.Press(browsertest.ArrowDown + browsertest.ArrowDown + browsertest.ArrowDown + browsertest.ArrowLeft)
	commWantText(t, p, ".comm-readout", "From 2 to 0: 1 message, 100 B")

	// The middle of the top row, beside its label, has the most bytes.
	const pixel = `document.querySelector(".comm-matrix canvas").getContext("2d").getImageData(235, 65, 1, 1).data.join()`
	for dark, want := range map[bool]string{false: "68,57,131,255", true: "253,231,37,255"} {
		p.Dark(dark)
		p.Wait(pixel + " === " + browsertest.Quote(want))
	}

	p.Choose("select[name=scale]", "log")
	if got, want := p.Rows(".comm-marks")[0], []string{"100", "548", "3000"}; !slices.Equal(got, want) {
		t.Errorf("the logarithmic legend has %q, want %q", got, want)
	}
	p.Choose("select[name=measure]", "messages")
	if got, want := p.Rows(".comm-marks")[0], []string{"1", "2"}; !slices.Equal(got, want) {
		t.Errorf("the legend of messages has %q, want %q", got, want)
	}
}

func TestManyRanksAreSummedUntilZoomed(t *testing.T) {
	p := recorded(t, ringOf(256)).open("communication")
	commWantText(t, p, ".comm-matrix .comm-summed", "sums 2 senders by 2 receivers")
	p.Focus(".comm-matrix canvas")
	p.Press(browsertest.ArrowDown)
	p.Press(browsertest.ArrowDown+browsertest.ArrowRight, browsertest.Shift)
	commWantText(t, p, ".comm-readout", "From 20–21 to 20–21: 1 message, 20 B")
	p.Press("+++++" + browsertest.ArrowRight)
	commWantText(t, p, ".comm-readout", "From 20 to 21: 1 message, 20 B")
	p.Hover(commCell(p, 4, 4, 8))
	var before, after int
	_, _ = fmt.Sscanf(p.Text(".comm-readout"), "From %d", &before)
	p.Drag(commCell(p, 4, 4, 8), commCell(p, 1, 4, 8))
	p.Hover(commCell(p, 4, 4, 8))
	if _, _ = fmt.Sscanf(p.Text(".comm-readout"), "From %d", &after); after != before+3 {
		t.Errorf("dragging up by 3 rows went from rank %d to %d", before, after)
	}
	p.Press("0")
	commWantText(t, p, ".comm-matrix .comm-summed", "sums 2 senders")

	commWantText(t, p, ".comm-times tbody tr:nth-child(2) td:nth-child(3)", "11.5 us8.00 us – 15.0 us")
	p.Click(".comm-times tbody tr:nth-child(2) button")
	commWantText(t, p, `.comm-times a[href="#timeline?rank=15"]`, "15")
	if rows := p.Rows(".comm-times tbody tr"); len(rows) != 8 || rows[7][2] != "15000" {
		t.Errorf("the group of ranks 8 to 15 opens as %q", rows)
	}
	p.Press(browsertest.Enter)
	commWantText(t, p, ".comm-times .comm-summed", "up to 8 ranks")
}

func TestComparedCommunicationSharesScales(t *testing.T) {
	p := compared(t, threeTalkers, ringOf(4)).open("communication")
	p.Hover(commCell(p, 0, 1, 4))
	want := []string{"From 0 to 1: 2 messages, 3,000 B (2.93 KiB)", "From 0 to 1: 1 message, 0 B"}
	if got := p.Texts(".comm-readout"); !slices.Equal(got, want) {
		t.Errorf("the sides say %q, want %q", got, want)
	}
	commWantRows(t, p, `.comm-sizes [data-side="1"]`, [][]string{{"0", "1", "0"}, {"1", "1", "1"}, {"2", "2", "5"}, {"64", "0", "0"}, {"2048", "0", "0"}})
	// Each rank of the ring takes 5 ms, and each of the others 13 ms.
	p.Wait(`Math.abs([...document.querySelector('.comm-times [data-side="1"] .comm-stack').children]
		.reduce((sum, piece) => sum + parseFloat(piece.style.width), 0) - 100 * 5 / 13) < 0.01`)
	p.Choose("select[name=kind]", "inside")
	commWantText(t, p, `.comm-matrix [data-side="1"] .comm-missing`, "--inside")
}

func TestCommunicationSaysWhatWasNotRecorded(t *testing.T) {
	p := recorded(t, "settings mpi=false\n0 sample 10ms main\n1 sample 10ms main cpu=30ms").open("communication")
	commWantText(t, p, ".comm-matrix .comm-missing", "collect -m on")
	commWantText(t, p, ".comm-sizes .comm-missing", "collect -m on")
	commWantRows(t, p, ".comm-times", [][]string{{"0", "", "10000000"}, {"1", "", "30000000"}})
}

func TestAnEmptyCellIsZeroOnlyIfAllWasSeen(t *testing.T) {
	const address = "communication?kind=inside&from=2&to=0"
	whole := threeTalkers
	for rank := range 3 {
		whole += fmt.Sprintf("%d call 13ms 14ms main>MPI_Finalize\n", rank)
	}
	p := recorded(t, whole).open(address)
	commWantText(t, p, ".comm-readout", "From 2 to 0: 0 messages")
	p.Load(recorded(t, strings.Replace(whole, "view=whole", "view=partial", 1)).html(), address)
	commWantText(t, p, ".comm-readout", "From 2 to 0: none recorded")
	simulated := recorded(t)
	simulated.paths = []string{"../../../testdata/format2/simulated.er"}
	p.Load(simulated.html(), "communication?from=0&to=0")
	commWantText(t, p, ".comm-readout", "From 0 to 0: 0 messages")
}

// heavyPair is a ring, where 8 ranks also send each of 8 others 10 kB, and rank 200 sends rank 37 25 kB.
// So 16 blocks of 2 by 2 ranks hold more than that of the heaviest pair.
func heavyPair() string {
	text := ringOf(256) + "200 call 5ms 6ms main>MPI_Send send peer=37 bytes=25000\n"
	for r := range 8 {
		text += fmt.Sprintf("%d call 5ms 6ms main>MPI_Startall", r)
		for peer := range 8 {
			text += fmt.Sprintf(" send peer=%d bytes=10000", 100+peer)
		}
		text += "\n"
	}
	return text
}

func TestTheBusiestPairsAreSingleRanks(t *testing.T) {
	p := recorded(t, heavyPair()).open("communication")
	if got, want := p.Rows(".comm-pairs tbody tr")[0], []string{"200", "37", "1", "25000"}; !slices.Equal(got, want) {
		t.Fatalf("the busiest pair is %q, want %q", got, want)
	}
	p.Click(".comm-pairs tbody button")
	commWantText(t, p, ".comm-readout", "From 200 to 37: 1 message, 25,000 B")
}

func TestTheCursorFollowsADrag(t *testing.T) {
	p := recorded(t, ringOf(256)).open("communication?zoom=5&top=100&left=100")
	// The cell that is held leaves the view.
	grip := commCell(p, 1, 2, 8)
	p.Drag(grip, browsertest.Point{X: grip.X, Y: commCell(p, -1, 2, 8).Y})
	commWantText(t, p, ".comm-readout", "In all: 256 messages")
	p.Hover(commCell(p, 1, 4, 8))
	commWantText(t, p, ".comm-readout", "From 103 to 104: 1 message, 103 B")
	// At the edge of the matrix, the mouse moves on without it.
	p.Go("communication?zoom=5")
	p.Drag(commCell(p, 0, 0, 8), commCell(p, 5, 6, 8))
	commWantText(t, p, ".comm-readout", "From 5 to 6: 1 message, 5 B")
}

func TestPlusZoomsOnTheCursor(t *testing.T) {
	p := recorded(t, heavyPair()).open("communication")
	// The middle of the pair's quarter of its block. The heat map has not been given the keyboard.
	at := commCell(p, 200, 37, 256)
	p.Hover(at)
	p.Press("+++++")
	commWantText(t, p, ".comm-readout", "From 200 to 37: 1 message, 25,000 B")
	p.Hover(browsertest.Point{X: at.X + 1, Y: at.Y})
	commWantText(t, p, ".comm-readout", "From 200 to 37:")

	// The button goes by the cell that was clicked, and not by where the mouse left.
	p.Go("communication?zoom=1")
	p.ClickAt(commCell(p, 90, 91, 128))
	p.Hover(commCell(p, 0, 5, 128))
	for range 2 {
		p.Click(`[aria-label="Zoom in"]`)
	}
	commWantText(t, p, ".comm-readout", "From 90 to 91: 1 message, 90 B")
}

func TestTimePerRankSorts(t *testing.T) {
	p := recorded(t, ringOf(256)).open("communication")
	for _, want := range [][]string{{"255", "", "255000"}, {"0", "", "0"}, {"0–7", "", "3500"}} {
		if want[0] == "0–7" {
			p.Click(".comm-times th button")
		} else {
			p.Click(`.comm-times th button[name="computing"]`)
		}
		if got := p.Rows(".comm-times tbody tr")[0][:3]; !slices.Equal(got, want) {
			t.Errorf("the first row is %q, want %q", got, want)
		}
	}
	p.Wait(`document.activeElement.matches(".comm-times th[aria-sort] button")`)
}

func TestTheAddressHoldsTheCommunicationView(t *testing.T) {
	s := compared(t, threeTalkers, ringOf(256))
	path := s.html()
	p := browsertest.Open(t, path, "communication")
	const view = `[...document.querySelectorAll("#view-communication :is(select, canvas, .card)")].map(e => e.value ?? e.toDataURL?.() ?? e.textContent).join()`
	first := browsertest.Eval[string](p, view)
	p.Choose("select[name=measure]", "messages")
	p.Choose("select[name=scale]", "log")
	p.ClickAt(commCell(p, 50, 60, 128))
	p.Press("+++" + browsertest.ArrowDown)
	p.Click(`.comm-times [data-side="1"] tbody tr:nth-child(3) button`)
	p.Click(`.comm-times [data-side="1"] th button[name="mpiwork"]`)
	p.Press(browsertest.Enter)
	address, want := p.Address(), browsertest.Eval[string](p, view)

	p.Click(`.comm-times [data-side="1"] a[href="#timeline?rank=17&side=2"]`)
	p.WaitForView("timeline")
	// A zoom has the timeline write the address from its own state.
	p.Click(".timeline-buttons button")
	if got := p.Address(); !strings.Contains(got, "side=2&rank=17") {
		t.Errorf("a rank under New leads to %s", got)
	}
	p.Back()
	if browsertest.Eval[string](p, view) != want {
		t.Errorf("Back does not return to %s", address)
	}
	if p.Load(path, address); browsertest.Eval[string](p, view) != want || p.Address() != address {
		t.Errorf("%s opens on another view, %s", address, p.Address())
	}
	for _, plain := range []string{"communication", "communication?kind=constructor&measure=x&zoom=-1e9&top=x&from=1e99&to=1&ranks=9-2&sort=toString"} {
		if p.Go(plain); browsertest.Eval[string](p, view) != first {
			t.Errorf("%s does not show the first view", plain)
		}
	}
	p.Choose("select[name=kind]", "inside")
	p.Load(path, p.Address())
	commWantText(t, p, ".comm-readout", "In all: 2 messages, 24 B")
}

func TestLongListsOpenOnTheirFirstRows(t *testing.T) {
	var text strings.Builder
	for i := range 60 {
		fmt.Fprintf(&text, "0 call %dms %dus main>step%d>MPI_Barrier collective\n", i, 1001*i+1, i)
	}
	path := recorded(t, text.String()).html()
	p := browsertest.Open(t, path, "communication")
	expect := func(rows int) {
		t.Helper()
		if got := p.Texts(".comm-callsites tbody a"); len(got) != rows || got[0] != "step59" {
			t.Errorf("the callers are %q, want %d from step59", got, rows)
		}
		commWantText(t, p, ".comm-callsites", fmt.Sprintf("the first %d of the 60", rows))
	}
	expect(10)
	p.Click(".comm-callsites input")
	expect(50)
	p.Load(path, p.Address())
	expect(50)
	p.Go("communication")
	expect(10)
}

func TestComparedCommunicationNamesItsRuns(t *testing.T) {
	p := compared(t, threeTalkers, ringOf(4)).open("communication?from=3&to=0")
	for _, card := range []string{"matrix", "sizes", "pairs", "times", "callsites", "communicators"} {
		got := strings.Join(p.Texts(".comm-"+card+" h3"), "\n")
		if !regexp.MustCompile(`^Base: .*, 3 ranks\nNew: .*, 4 ranks$`).MatchString(got) {
			t.Errorf("the panels of %s are headed %q", card, got)
		}
	}
	if got, want := p.Texts(".comm-readout"), []string{"From 3 to 0: this run has no rank 3", "From 3 to 0: 1 message, 3 B"}; !slices.Equal(got, want) {
		t.Errorf("the sides say %q, want %q", got, want)
	}
}

func TestCommunicationFitsEveryWidth(t *testing.T) {
	long := strings.ReplaceAll(ringOf(40), "main>MPI_Send", "main>"+strings.Repeat("long", 60)+">MPI_Send")
	for _, s := range []subject{recorded(t, long), compared(t, threeTalkers, long)} {
		p := s.open("communication")
		for _, width := range []int{1280, 700, 340} {
			p.Resize(width, 800)
			cut := browsertest.Eval[[]string](p, `[...document.querySelectorAll("#view-communication, #view-communication :is(.card, .comm-side, td, th)")]
				.filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth).map(e => e.className + ": " + e.textContent.slice(0, 30))`)
			if len(cut) > 0 {
				t.Errorf("at %d pixels these overflow: %q", width, cut)
			}
		}
	}
}

func TestCellLabelsHaveContrast(t *testing.T) {
	p := recorded(t, threeTalkers).open("communication")
	// WCAG's ratio, at each colour of the scale. The themes only reverse it.
	least := browsertest.Eval[float64](p, `import("waitall/communication/scale.js").then(({Scale}) => {
		const scale = new Scale([200], false, String), pen = new OffscreenCanvas(1, 1).getContext("2d");
		const light = colour => {
			pen.fillStyle = colour;
			pen.fillRect(0, 0, 1, 1);
			const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(c => c <= 10 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
			return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
		};
		return Math.min(...Array.from({length: 201}, (_, v) => light(scale.ink(v)) / light(scale.colour(v))).map(r => Math.max(r, 1 / r)));
	})`)
	if least < 4.5 {
		t.Errorf("the least contrast is %.2f", least)
	}
}
