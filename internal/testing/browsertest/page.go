// Package browsertest drives a page in a headless browser, with real mouse and key events.
// That is Chromium, or Firefox with WAITALL_TEST_BROWSER=firefox.
// A console error, an exception, a breach of the page's security policy or a request for
// anything but the page itself fails the test.
package browsertest

import (
	"net/url"
	"strings"
	"testing"
)

// Page is a browser's tab, of 1400 by 900 pixels.
type Page struct {
	t       testing.TB
	browser *browser
	tab     string

	// The browser's lock guards these.
	path   string // the file that may be requested
	faults []string
}

// Open opens a tab that lasts as long as the test, and loads a file as Load does.
func Open(t testing.TB, path, address string) *Page {
	t.Helper()
	p := &Page{t: t, browser: sharedBrowser(t)}
	var created struct{ Context string }
	p.call("browsingContext.create", object{"type": "tab"}, &created)
	p.browser.mu.Lock()
	p.tab, p.browser.pages[created.Context] = created.Context, p
	p.browser.mu.Unlock()
	t.Cleanup(func() {
		// The reply follows any fault that is still on its way.
		late, _ := p.try("script.evaluate", evaluation(p.tab, "0"), nil)
		for _, fault := range late {
			t.Error(fault)
		}
		_, _ = p.try("browsingContext.close", object{"context": p.tab}, nil)
	})
	p.setViewport(1400, 900)
	p.Load(path, address)
	return p
}

// Load opens a file afresh at an address such as "timeline?rank=3", and waits for that view.
func (p *Page) Load(path, address string) {
	p.t.Helper()
	p.browser.mu.Lock()
	again := p.path == path
	p.path = path
	p.browser.mu.Unlock()
	if again {
		p.navigate("about:blank")
	}
	p.navigate((&url.URL{Scheme: "file", Path: path}).String() + "#" + strings.TrimPrefix(address, "#"))
	p.WaitForView(address)
}

func (p *Page) navigate(address string) {
	p.t.Helper()
	p.call("browsingContext.navigate", object{"context": p.tab, "url": address, "wait": "complete"}, nil)
}

// event is an entry of the console, or a request.
type event struct {
	Source      struct{ Context string }
	Level, Text string

	Context string
	Request struct{ URL string }
}

func (p *Page) watch(e event) {
	if e.Level == "error" {
		p.faults = append(p.faults, "console error: "+e.Text)
	}
	if e.Request.URL == "" || strings.HasPrefix(e.Request.URL, "data:") {
		return
	}
	if asked, err := url.Parse(e.Request.URL); err != nil || asked.Scheme != "file" || asked.Path != p.path {
		p.faults = append(p.faults, "the page requested "+e.Request.URL)
	}
}

// try sends a command, and returns the page's faults since the last.
func (p *Page) try(method string, parameters object, result any) (faults []string, err error) {
	p.browser.mu.Lock()
	defer p.browser.mu.Unlock()
	err = p.browser.call(p.tab, method, parameters, result)
	faults, p.faults = p.faults, nil
	return faults, err
}

// call ends the test if the command fails or the page has had a fault.
func (p *Page) call(method string, parameters object, result any) {
	p.t.Helper()
	faults, err := p.try(method, parameters, result)
	if faults != nil {
		p.t.Fatal(strings.Join(faults, "\n"))
	}
	if err != nil {
		p.t.Fatalf("%v, given %.500v", err, parameters)
	}
}
