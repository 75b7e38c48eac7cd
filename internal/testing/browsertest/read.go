package browsertest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// Quote returns text as a JavaScript string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// remote is a value in the page. Only a primitive has its Value, and any other a Handle.
type remote struct {
	Value  json.RawMessage
	Handle string
}

func evaluation(context, script string) object {
	return object{
		"target": object{"context": context}, "expression": script, "awaitPromise": true,
		"resultOwnership": "root", "serializationOptions": object{"maxObjectDepth": 0},
	}
}

func (p *Page) evaluate(context, script string) remote {
	p.t.Helper()
	var outcome struct {
		Result           remote
		ExceptionDetails *struct{ Text string }
	}
	if p.call("script.evaluate", evaluation(context, script), &outcome); outcome.ExceptionDetails != nil {
		p.t.Fatalf("%s: %s", script, outcome.ExceptionDetails.Text)
	}
	return outcome.Result
}

// Eval returns the value of a JavaScript expression, or of its promise, by way of JSON.
func Eval[T any](p *Page, expression string) (value T) {
	p.t.Helper()
	result := p.evaluate(p.tab, expression)
	if result.Handle != "" {
		var outcome struct{ Result struct{ Value string } }
		p.call("script.callFunction", object{
			"target": object{"context": p.tab}, "functionDeclaration": "value => JSON.stringify(value)", "awaitPromise": false,
			"arguments": []object{{"handle": result.Handle}},
		}, &outcome)
		result.Value = []byte(outcome.Result.Value)
	}
	if err := json.Unmarshal(result.Value, &value); err != nil {
		p.t.Fatalf("%s gave %q: %v", expression, result.Value, err)
	}
	return value
}

// Run runs JavaScript for its effect, and lets the page draw.
func (p *Page) Run(script string) {
	p.t.Helper()
	p.evaluate(p.tab, script)
	p.Settle()
}

// Settle returns once the page has drawn what it had asked to draw.
func (p *Page) Settle() {
	p.t.Helper()
	p.evaluate(p.tab, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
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
	p.evaluate(p.tab, fmt.Sprintf(`{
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
	var picture struct{ Data []byte }
	p.call("browsingContext.captureScreenshot", object{"context": p.tab}, &picture)
	if err := os.WriteFile(path, picture.Data, 0o644); err != nil {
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
	p.evaluate(p.tab, `delete document.body.dataset.view; history.back()`)
	p.WaitForView("")
}
