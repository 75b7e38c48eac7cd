package browsertest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// Quote returns text as a JavaScript string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// Eval returns the value of a JavaScript expression, or of its promise, by way of JSON.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Run runs JavaScript for its effect, and lets the page draw.
func (p *Page) Run(script string) {
	p.t.Helper()
	Eval[chromedp.Void](p, script)
	p.Settle()
}

// Settle returns once the page has drawn what it had asked to draw.
func (p *Page) Settle() {
	p.t.Helper()
	Eval[chromedp.Void](p, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
}

// Wait returns once a JavaScript expression is truthy.
func (p *Page) Wait(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](p, "Boolean("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s", condition)
		}
	}
}

// WaitForView returns once the view of an address is shown and drawn. "" is any view.
func (p *Page) WaitForView(address string) {
	p.t.Helper()
	view, _, _ := strings.Cut(strings.TrimPrefix(address, "#"), "?")
	p.Wait(fmt.Sprintf(`document.body?.dataset.view?.startsWith(%s)`, Quote(view)))
	p.Settle()
}

// Go follows an address within the page, and waits for its view.
func (p *Page) Go(address string) {
	p.t.Helper()
	Eval[chromedp.Void](p, fmt.Sprintf(`{
		const before = location.href;
		location.hash = %s;
		if (location.href !== before) delete document.body.dataset.view;
	}`, Quote(address)))
	p.WaitForView(address)
}

// element waits for a match of the selector, and returns JavaScript for the first.
func (p *Page) element(selector string) string {
	p.t.Helper()
	first := "document.querySelector(" + Quote(selector) + ")"
	p.Wait(first)
	return first
}

// Text waits for a match of a CSS selector, and returns the text of the first.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, p.element(selector)+".textContent")
}

// Texts returns the text of each present match of a CSS selector.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	return Eval[[]string](p, "[...document.querySelectorAll("+Quote(selector)+")].map(e => e.textContent)")
}

// Rows returns the children of each present match of a CSS selector, such as the cells of
// "tbody tr": their data-value, or else their text.
func (p *Page) Rows(selector string) [][]string {
	p.t.Helper()
	return Eval[[][]string](p, "[...document.querySelectorAll("+Quote(selector)+")]"+
		".map(row => [...row.children].map(cell => cell.dataset.value ?? cell.textContent))")
}

// Box is a rectangle, in pixels from the window's top left corner.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// At returns the point at fractions of the width and the height.
func (b Box) At(across, down float64) Point {
	return Point{b.X + across*b.Width, b.Y + down*b.Height}
}

// Box waits for a match of a CSS selector, scrolls the first into view, and returns its place.
func (p *Page) Box(selector string) Box {
	p.t.Helper()
	first := p.element(selector)
	p.Run(first + `.scrollIntoView({block: "nearest", inline: "nearest"})`)
	box := Eval[Box](p, first+".getBoundingClientRect().toJSON()")
	if box.Width == 0 || box.Height == 0 {
		p.t.Fatalf("%s is not shown", selector)
	}
	return box
}

// Screenshot writes what the window shows to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	p.Settle()
	if err := os.WriteFile(path, run(p, "taking a screenshot", chromedp.CaptureScreenshot()), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

// Address returns the page's address, from its #, once it holds the view's latest state.
func (p *Page) Address() string {
	p.t.Helper()
	p.Wait(`!location.hash || location.hash === document.querySelector("nav [aria-current]").hash`)
	return Eval[string](p, "location.hash")
}

// Back presses the browser's Back button, and waits for the view.
func (p *Page) Back() {
	p.t.Helper()
	Eval[chromedp.Void](p, `delete document.body.dataset.view; history.back()`)
	p.WaitForView("")
}
