package browsertest

import (
	"fmt"
	"math"
	"slices"
)

// Point is a place in pixels from the window's top left corner.
type Point struct{ X, Y float64 }

// Modifier is a key that is held during other input.
type Modifier string

// The modifiers, by WebDriver's codes.
const (
	Shift Modifier = "\uE008"
	Ctrl  Modifier = "\uE009"
)

// The keys that type no character, by WebDriver's codes.
const (
	Backspace  = "\uE003"
	Tab        = "\uE004"
	Enter      = "\uE006"
	Escape     = "\uE00C"
	ArrowLeft  = "\uE012"
	ArrowUp    = "\uE013"
	ArrowRight = "\uE014"
	ArrowDown  = "\uE015"
)

// act performs the actions of a device, which is "pointer", "wheel" or "key", and lets the page draw.
func (p *Page) act(device string, held []Modifier, actions ...object) {
	p.t.Helper()
	perform := func(device string, actions ...object) {
		p.call("input.performActions", object{"context": p.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	}
	for _, key := range held {
		perform("key", object{"type": "keyDown", "value": key})
	}
	perform(device, actions...)
	// This also keeps two clicks from making a double click.
	p.call("input.releaseActions", object{"context": p.tab}, nil)
	p.Settle()
}

func moveTo(at Point) object { return object{"type": "pointerMove", "x": at.X, "y": at.Y} }

// Hover moves the mouse to a point. Like all input, it returns once the page has drawn.
func (p *Page) Hover(at Point) {
	p.t.Helper()
	p.act("pointer", nil, moveTo(at))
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
	actions := []object{moveTo(from), {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}}
	if from != to {
		actions = slices.Insert(actions, 2, moveTo(Point{(from.X + to.X) / 2, (from.Y + to.Y) / 2}), moveTo(to))
	}
	p.act("pointer", held, actions...)
}

// Wheel turns the wheel over a point, by pixels: a negative down is away from the user.
func (p *Page) Wheel(at Point, right, down float64, held ...Modifier) {
	p.t.Helper()
	p.Hover(at)
	p.act("wheel", held, object{"type": "scroll", "x": math.Round(at.X), "y": math.Round(at.Y), "deltaX": math.Round(right), "deltaY": math.Round(down)})
}

// Focus gives the keyboard to the first match of a CSS selector.
func (p *Page) Focus(selector string) {
	p.t.Helper()
	p.Run(p.element(selector) + ".focus()")
}

// Press types keys: characters, and constants such as ArrowDown.
func (p *Page) Press(keys string, held ...Modifier) {
	p.t.Helper()
	actions := []object{}
	for _, key := range keys {
		code := string(key)
		actions = append(actions, object{"type": "keyDown", "value": code}, object{"type": "keyUp", "value": code})
	}
	p.act("key", held, actions...)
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
	p.browser.prefer(p, scheme)
	p.Wait(`matchMedia("(prefers-color-scheme: ` + scheme + `)").matches`)
	p.Settle()
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	p.setViewport(width, height)
	p.Wait(fmt.Sprintf("innerWidth === %d && innerHeight === %d", width, height))
	p.Settle()
}

func (p *Page) setViewport(width, height int) {
	p.t.Helper()
	p.call("browsingContext.setViewport", object{"context": p.tab, "viewport": object{"width": width, "height": height}}, nil)
}
