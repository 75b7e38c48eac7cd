package page_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/cli/shell"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/browsertest"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

var allViews = []string{"overview", "flame", "timeline", "communication"}

// tour shows each view, with the mouse over its middle, and fails if one is blank or shows a broken value.
func tour(t *testing.T, p *browsertest.Page) {
	t.Helper()
	for _, view := range allViews {
		p.Go(view)
		p.Hover(browsertest.Point{X: 700, Y: 250})
		text := browsertest.Eval[string](p, `document.querySelector("main").innerText`)
		broken := func(word string) bool { return strings.Contains(text, word) }
		if strings.TrimSpace(text) == "" || slices.ContainsFunc([]string{"NaN", "undefined", "Infinity", "[object"}, broken) {
			t.Errorf("the %s view shows %q", view, text)
		}
	}
}

func TestNamesAndPathsStayTextInEveryView(t *testing.T) {
	const markup = `</script><b id=injected>`
	const text = `
		0 call 1ms 9ms main>"` + markup + `">"operator<<">MPI_Recv  receive peer=1 bytes=8
		1 sample 5ms main>"<!--<script>">"` + markup + `" cpu=5ms
		1 call 8ms 9ms main>"<img id=injected src=x>">MPI_Send  send peer=0 bytes=8`
	path := filepath.Join(t.TempDir(), `it's "<i id=injected>" &amp;.er`)
	if err := experimenttest.Write(path, text); err != nil {
		t.Fatal(err)
	}
	p := subject{t, []string{path}, shell.Run}.open("overview")
	check := func() {
		t.Helper()
		tour(t, p)
		for _, want := range []string{markup, "operator<<", "<!--<script>"} {
			if !strings.Contains(p.Text("#view-overview"), want) {
				t.Errorf("the overview lacks %q", want)
			}
		}
		if title := p.Text("h1"); !strings.Contains(title, path) {
			t.Errorf("the title is %q, want %q", title, path)
		}
		p.Go("flame?function=%3C%2Fscript%3E%3Cb+id%3Dinjected%3E")
		if made := p.Texts("#injected"); len(made) > 0 {
			t.Errorf("names became elements: %q", made)
		}
	}
	check()
	p.Load(subject{t, []string{path, path}, shell.Diff}.html(), "overview")
	check()
}

func TestKeyboardReachesEveryView(t *testing.T) {
	p := recorded(t, threeTalkers).open("")
	if view := browsertest.Eval[string](p, "document.body.dataset.view"); view != "overview" {
		t.Errorf("the page opens on %q", view)
	}
	p.Press(browsertest.Tab)
	for _, view := range allViews[1:] {
		// Following a link to a fragment may move the focus.
		p.Focus("nav a[aria-current]")
		p.Press(browsertest.Tab + browsertest.Enter)
		p.WaitForView(view)
		if shown := browsertest.Eval[[]string](p, `[...document.querySelectorAll(".view:not([hidden])")].map(e => e.id)`); !slices.Equal(shown, []string{"view-" + view}) {
			t.Errorf("%q is shown, want the %s view", shown, view)
		}
	}
}

func TestPageFollowsTheTheme(t *testing.T) {
	p := recorded(t, threeTalkers).open("overview")
	for _, dark := range []bool{true, false} {
		p.Dark(dark)
		red := browsertest.Eval[[2]int](p, `["color", "backgroundColor"].map(name => parseInt(getComputedStyle(document.body)[name].slice(4)))`)
		if ink, paper := red[0], red[1]; (ink > paper) != dark || max(ink-paper, paper-ink) < 180 {
			t.Errorf("dark = %v gives ink %d on paper %d", dark, ink, paper)
		}
	}
}

// withoutMPI records a process that never became a rank.
func withoutMPI(t *testing.T) subject {
	t.Helper()
	path, started := filepath.Join(t.TempDir(), "serial.er"), time.Now()
	manifest := experiment.Manifest{Command: []string{"./serial"}, Started: started}
	manifest.Settings.MPI, manifest.Settings.Interval = true, time.Millisecond
	if err := experiment.Create(path, manifest); err != nil {
		t.Fatal(err)
	}
	log, err := wire.Create(filepath.Join(path, "logs", "serial.log"), wire.Options{})
	if err != nil {
		t.Fatal(err)
	}
	log.Process(2, 1, "test", "test", "./serial")
	log.Clock(0, 0, uint64(started.UnixNano()))
	log.Exit(1000)
	if err := errors.Join(log.Close(), experiment.Finish(path, experiment.End{Time: started})); err != nil {
		t.Fatal(err)
	}
	return subject{t, []string{path}, shell.Run}
}

func TestUnusualExperimentsOpenInEveryView(t *testing.T) {
	const (
		samplesOnly = "settings mpi=false\n0 sample 10ms main>solve"
		killed      = `
			0 call 1ms 2ms main>MPI_Send  send peer=1 bytes=8
			0 unfinished 3ms main>MPI_Recv peer=2`
	)
	var p *browsertest.Page
	for name, s := range map[string]subject{
		"no MPI":               withoutMPI(t),
		"no calls":             recorded(t, samplesOnly),
		"no samples":           recorded(t, "settings interval=0\n"+threeTalkers),
		"no events":            recorded(t, "job ranks=2"),
		"a killed rank":        recorded(t, "job ranks=3"+killed),
		"two jobs":             recorded(t, "job ranks=3"+threeTalkers+"job ranks=2\n"+ringOf(2)),
		"a sum of unlike runs": recorded(t, threeTalkers, samplesOnly),
		"a comparison of them": compared(t, threeTalkers, samplesOnly),
	} {
		t.Log(name)
		if p == nil {
			p = s.open("overview")
		} else {
			p.Load(s.html(), "overview")
		}
		tour(t, p)
	}
}
