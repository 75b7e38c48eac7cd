package browsertest

import (
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Point is a place in pixels from the window's top left corner.
type Point struct{ X, Y float64 }

// Modifier is a key that is held during other input.
type Modifier = chromedp.Modifier

// The modifiers.
const (
	Shift = chromedp.ModifierShift
	Ctrl  = chromedp.ModifierCtrl
)

func mask(held []Modifier) (bits int64) {
	for _, modifier := range held {
		bits |= int64(modifier)
	}
	return bits
}

func (p *Page) mouse(kind input.DispatchMouseEventType, at Point, event input.DispatchMouseEventParams, held []Modifier) {
	p.t.Helper()
	event.Type, event.X, event.Y, event.Modifiers = kind, at.X, at.Y, mask(held)
	call(p, input.DispatchMouseEvent, event)
}

// Hover moves the mouse to a point. Like all input, it returns once the page has drawn.
func (p *Page) Hover(at Point) {
	p.t.Helper()
	p.mouse("mouseMoved", at, input.DispatchMouseEventParams{}, nil)
	p.Settle()
}

// Click clicks the middle of the first match of a CSS selector.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.ClickAt(p.Box(selector).At(0.5, 0.5))
}

// ClickAt clicks a point.
func (p *Page) ClickAt(at Point, held ...Modifier) {
	p.t.Helper()
	p.Drag(at, at, held...)
}

// Drag presses the left button at one point and releases it at another.
func (p *Page) Drag(from, to Point, held ...Modifier) {
	p.t.Helper()
	p.mouse("mouseMoved", from, input.DispatchMouseEventParams{}, held)
	p.mouse("mousePressed", from, input.DispatchMouseEventParams{Button: "left", Buttons: 1, ClickCount: 1}, held)
	if from != to {
		for _, at := range []Point{{(from.X + to.X) / 2, (from.Y + to.Y) / 2}, to} {
			p.mouse("mouseMoved", at, input.DispatchMouseEventParams{Button: "left", Buttons: 1}, held)
		}
	}
	p.mouse("mouseReleased", to, input.DispatchMouseEventParams{Button: "left", ClickCount: 1}, held)
	p.Settle()
}

// Wheel turns the wheel over a point, by pixels: a negative down is away from the user.
func (p *Page) Wheel(at Point, right, down float64, held ...Modifier) {
	p.t.Helper()
	p.Hover(at)
	// The typed parameters omit a zero delta, which Chromium refuses.
	call(p, cdp.Command[map[string]any, cdp.Empty]{Method: input.DispatchMouseEvent.Method}, map[string]any{
		"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": right, "deltaY": down, "modifiers": mask(held),
	})
	p.Settle()
}

// Focus gives the keyboard to the first match of a CSS selector.
func (p *Page) Focus(selector string) {
	p.t.Helper()
	p.Run(p.element(selector) + ".focus()")
}

// Press types keys: characters, and constants of github.com/chromedp/chromedp/kb such as kb.ArrowDown.
func (p *Page) Press(keys string, held ...Modifier) {
	p.t.Helper()
	p.do(fmt.Sprintf("pressing %q", keys), chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
	p.Settle()
}

// Choose sets the first <select> that matches to an option's value, as the user's choice would.
func (p *Page) Choose(selector, value string) {
	p.t.Helper()
	p.Run(fmt.Sprintf(`{
		const menu = %s, value = %s;
		menu.value = value;
		if (menu.value !== value) throw new Error("no option " + value);
		for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, {bubbles: true}));
	}`, p.element(selector), Quote(value)))
}

// Dark sets whether the user prefers a dark page.
func (p *Page) Dark(dark bool) {
	p.t.Helper()
	scheme := "light"
	if dark {
		scheme = "dark"
	}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	p.Wait(`matchMedia("(prefers-color-scheme: ` + scheme + `)").matches`)
	p.Settle()
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	p.do("resizing", chromedp.EmulateViewport(int64(width), int64(height)))
	p.Wait(fmt.Sprintf("innerWidth === %d && innerHeight === %d", width, height))
	p.Settle()
}
