package page_test

import (
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// sight is what the reader has of a view: its text, its controls and the flame graph's picture.
func sight(p *browsertest.Page) string {
	return browsertest.Eval[string](p, `((view) => JSON.stringify([view.querySelector("thead")?.innerHTML, view.innerText,
		[...view.querySelectorAll("input, select")].map((e) => [e.value, e.checked]), view.querySelector("canvas")?.toDataURL(),
	]))(document.querySelector(".view:not([hidden])"))`)
}

func TestAddressHoldsTheOverviewAndTheFlameGraph(t *testing.T) {
	file := compared(t, profiledRun, reprofiledRun).html("-metrics", "e.totalcpu")
	p := browsertest.Open(t, file, "overview")
	expectReturn := func(view string) {
		t.Helper()
		p.Hover(browsertest.Point{})
		address, want := p.Address(), sight(p)
		for way, again := range map[string]func(){
			"Back":    func() { p.Go(view); p.Back() },
			"the tab": func() { p.Go("communication"); p.Click(`nav a[href^="#` + view + `"]`); p.WaitForView(view) },
			"a link":  func() { p.Load(file, address) },
		} {
			if again(); sight(p) != want || p.Address() != address {
				t.Errorf("%s leads from %s to another view, at %s", way, address, p.Address())
			}
		}
		if p.Go(view); sight(p) == want {
			t.Errorf("#%s keeps the state of %s", view, address)
		}
	}
	p.Click("#overview-metrics")
	p.Click(`[value="i.mpitime"]`)
	p.Click("#overview-metrics")
	p.Click(`[data-key="i.mpitime.base"]`)
	p.Press(browsertest.Enter + toSearch + "e")
	expectEqual(t, "the address", p.Address(), "#overview?metrics=e.totalcpu%3Ai.mpitime&sort=-i.mpitime.base&search=e")
	expectReturn("overview")

	p.Go("flame")
	p.Choose("#flame-widths", "1")
	p.Press(toSearch + "ker")
	p.ClickAt(flameBox(p, 2, 0.1))
	p.Press(browsertest.ArrowDown + browsertest.ArrowRight + browsertest.Enter)
	expectFlameZoom(t, p, "refine")
	p.Back()
	expectFlameZoom(t, p, "solve")
	expectSaid(t, p, "#flame-status", "refine")
	expectReturn("flame")

	// A name needs no scopes, as in the manual's example, and what means nothing is passed over.
	p.Go("flame?function=operator<<&metric=none&zoom=1e9&box=-1&widths=x")
	expectSaid(t, p, "#flame-chosen", "ns::Grid<int>::operator<<(int)")
	p.Go("overview?metrics=none&sort=none&rows=-1")
	expectShown(t, p, "#overview-list", "kernel", "CPU Time")
	expectEqual(t, "a tiny share", browsertest.Eval[string](p, `import("waitall/format.js").then(({portion}) => [0, 0.0004, 0.001].map(portion).join(" "))`), "0.0% <0.1% 0.1%")
	p.Go("communication?from=500&to=0")
	expectEqual(t, "the address of a cell that is not there", p.Address(), "#communication")
	p.Go("overview")

	// A drag changes the view more often than browsers let an address change.
	p.Run(`import("waitall/address.js").then(({keep}) => { for (let rows = 0; rows <= 1000; rows++) keep("overview", {rows}) })`)
	p.Wait(`location.hash === "#overview?rows=1000"`)
}

func TestBackReturnsToTheSameRow(t *testing.T) {
	p := recorded(t, profiledRun).open("overview")
	p.Resize(1400, 300)
	const last = functionRows + ":last-child a"
	place := p.Box(last)
	p.Click(last)
	p.WaitForView("flame")
	expectEqual(t, "the flame graph's scroll", browsertest.Eval[float64](p, "scrollY"), 0)
	p.Back()
	expectEqual(t, "the row's place", browsertest.Eval[float64](p, "document.querySelector('"+last+"').getBoundingClientRect().y"), place.Y)
}
