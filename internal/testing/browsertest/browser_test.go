package browsertest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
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
	p.Press(ArrowDown, Shift)
	p.Wheel(p.Box("button").At(0.5, 0.5), 0, 100)
	p.Wait("seen.length === 4")
	want := []string{"click,button,false", "keydown,Shift,true", "keydown,ArrowDown,true", "wheel,button,false"}
	if got := Eval[[]string](p, "seen"); !slices.Equal(got, want) {
		t.Errorf("the page saw %q, want %q", got, want)
	}
}

// lenient lets a test end with faults that it caused on purpose.
type lenient struct{ testing.TB }

func (lenient) Error(...any) {}

func TestFaultsAreNoticed(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	p := openBlank(lenient{t})
	p.Run("var server = " + Quote(server.URL))
	for script, want := range map[string]string{
		`console.error("oh")`:                         "console error: oh",
		`setTimeout(() => { throw new Error("no") })`: "Error: no",
		`void Promise.reject(new Error("never"))`:     "Error: never",
		`new Image().src = server`:                    "Content Security Policy",
		`void fetch(server).catch(() => {})`:          "requested " + server.URL,
	} {
		var faults []string
		for next, deadline := script, time.Now().Add(patience); !strings.Contains(strings.Join(faults, "\n"), want); next = "0" {
			more, err := p.try("script.evaluate", evaluation(p.tab, next), nil)
			if faults = append(faults, more...); err != nil || time.Now().After(deadline) {
				t.Fatalf("%s gave %q, want %q: %v", script, faults, want, err)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func TestTabsKeepTheirOwnColours(t *testing.T) {
	first, second := openBlank(t), openBlank(t)
	first.Dark(true)
	const dark = `matchMedia("(prefers-color-scheme: dark)").matches`
	if !Eval[bool](first, dark) || Eval[bool](second, dark) {
		t.Error("want the first tab dark, and the second light")
	}
}
