package page_test

import (
	"fmt"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// faintTexts lists the visible texts, and the fills under the flame graph's labels, whose contrast is below WCAG AA's 4.5.
// A canvas blends the backgrounds, since it reads every spelling of a colour.
const faintTexts = `{
	const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const light = (colours) => {
		for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => v / 255).map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const under = (e) => e ? [...under(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	const faint = new Set();
	const check = (e, what, ...fills) => {
		const [paper, ink] = [light([...under(e), ...fills]), light([getComputedStyle(e).color])];
		if (Math.max(ink / paper, paper / ink) < 4.5) faint.add(what);
	};
	for (const e of document.querySelectorAll("body *")) {
		if (!e.checkVisibility() || e.matches(":disabled, :has(> :disabled)") || ![...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim())) continue;
		const bar = e.matches(".profile-bar") ? [getComputedStyle(e).backgroundImage.match(/(?:color|rgba?)\(.*?\)/)[0]] : [];
		check(e, e.outerHTML.slice(0, 120), ...bar);
	}
	const graph = document.querySelector(".view:not([hidden]) #flame-canvas");
	for (let y = 3 * devicePixelRatio; y < graph?.height; y += 22 * devicePixelRatio) {
		const row = graph.getContext("2d").getImageData(0, y, graph.width, 1).data;
		for (let i = 0; i + 80 < row.length; i += 40) {
			const [here, next] = [i, i + 8].map((at) => "rgb(" + row.slice(at, at + 3).join(" ") + " / " + row[at + 3] / 255 + ")");
			if (here === next) check(graph, here, here);
		}
	}
	[...faint];
}`

func TestEveryViewIsLegible(t *testing.T) {
	p := recorded(t, unevenRun("/absent/relax.C", 100)).open("overview")
	check := func() {
		t.Helper()
		for _, view := range []string{"overview", "flame?search=r", "flame?search=", "timeline", "communication"} {
			p.Go(view)
			for _, width := range []int{360, 1280} {
				p.Resize(width, 720)
				p.Dark(width == 360)
				if faint := browsertest.Eval[[]string](p, faintTexts); len(faint) > 0 {
					t.Errorf("%s lacks contrast (dark: %v) in %q", view, width == 360, faint)
				}
				if over := browsertest.Eval[int](p, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
					t.Errorf("%s overflows %d px by %d", view, width, over)
				}
				if !browsertest.Eval[bool](p, `(nav => nav.firstChild.offsetTop === nav.lastChild.offsetTop)(document.querySelector("nav"))`) {
					t.Errorf("the tabs take two lines at %d px", width)
				}
			}
		}
	}
	check()
	p.Load(compared(t, profiledRun, reprofiledRun).html(), "overview")
	check()
}

func TestTablesFitAndKeepTheirHeadings(t *testing.T) {
	text := profiledRun
	for i := range 80 {
		text += fmt.Sprintf("0 sample %dms main>step%d cpu=%dms\n", 60+i, i, 100+i)
	}
	p := compared(t, text, reprofiledRun).open("overview")
	isInSight := func(selector string) bool {
		return browsertest.Eval[bool](p, `((e, {x, y, width, height} = e.getBoundingClientRect()) =>
			e.contains(document.elementFromPoint(x + width - 2, y + height / 2)))(document.querySelector(`+browsertest.Quote(selector)+`))`)
	}
	const row, lastHeading = functionRows + ":nth-child(70) ", "#overview-functions thead tr:last-child th:last-child"
	p.Resize(1280, 720)
	p.Box(row + "a")
	expectEqual(t, "at 1280 px, the last heading's being in sight", isInSight(lastHeading), true)

	p.Resize(360, 720)
	p.Box(".frame.wide")
	p.Box(row + "td:last-child")
	expectEqual(t, "on a phone, the last heading's being in sight", isInSight(lastHeading), true)
	expectEqual(t, "on a phone, the name's being in sight", isInSight(row+"a"), true)
}
