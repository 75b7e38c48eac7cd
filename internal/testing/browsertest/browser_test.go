package browsertest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func openBlank(t testing.TB) *Page {
	t.Helper()
	path := filepath.Join(t.TempDir(), `it's "a" (page).html`)
	const text = `<!doctype html><meta http-equiv="Content-Security-Policy" content="img-src data:">
		<link rel="icon" href="data:,"><body data-view="blank"><button>Go</button>`
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Open(t, path, "blank")
}

func TestInputReachesThePage(t *testing.T) {
	p := openBlank(t)
	p.Run(`var seen = [];
		for (const type of ["click", "dblclick", "keydown", "wheel"])
			addEventListener(type, e => seen.push([type, e.key ?? e.target.localName, e.shiftKey].join()), {passive: false})`)
	p.Click("button")
	p.Press(kb.ArrowDown, Shift)
	p.Wheel(p.Box("button").At(0.5, 0.5), 0, 100)
	p.Wait("seen.length === 3")
	want := []string{"click,button,false", "keydown,ArrowDown,true", "wheel,button,false"}
	if got := Eval[[]string](p, "seen"); !slices.Equal(got, want) {
		t.Errorf("the page saw %q, want %q", got, want)
	}
}

// lenient lets a test end with faults that it caused on purpose.
type lenient struct{ testing.TB }

func (lenient) Error(...any) {}

func TestFaultsAreNoticed(t *testing.T) {
	p := openBlank(lenient{t})
	for script, want := range map[string]string{
		`console.error("oh")`:                         `console error: "oh"`,
		`setTimeout(() => { throw new Error("no") })`: "Error: no",
		`void Promise.reject(new Error("never"))`:     "Error: never",
		`new Image().src = "absent.png"`:              "Content Security Policy",
		`void import("./absent.js").catch(() => {})`:  "requested file:",
	} {
		if err := chromedp.Do(p.ctx, chromedp.Evaluate[chromedp.Void](script)); err != nil {
			t.Fatal(err)
		}
		var faults []string
		for deadline := time.Now().Add(patience); !strings.Contains(strings.Join(faults, "\n"), want); time.Sleep(10 * time.Millisecond) {
			if faults = append(faults, p.takeFaults()...); time.Now().After(deadline) {
				t.Fatalf("%s gave %q, want %q", script, faults, want)
			}
		}
	}
}
