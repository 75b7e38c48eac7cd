// Package browsertest drives a page in headless Chromium, with real mouse and key events.
// A console error, an exception, a breach of the page's security policy or a request for
// anything but the page itself fails the test.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// patience bounds each step. It is long, since a loaded machine must not fail a test.
const patience = 90 * time.Second

// Page is a browser's one tab, of 1400 by 900 pixels.
type Page struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	file   string // the URL that may be requested
	faults []string
}

// Open starts a browser that lasts as long as the test, and loads a file as Load does.
func Open(t testing.TB, path, address string) *Page {
	t.Helper()
	program := testenv.Program(t, "chromium")
	// Not t.TempDir, which fails the test if one of Chromium's children still writes there.
	home, err := os.MkdirTemp("", "browser")
	if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.UserDataDir(home), chromedp.Env("TMPDIR="+home), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-smooth-scrolling", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	p := &Page{t: t}
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(p.watch))
	p.ctx = ctx
	t.Cleanup(func() {
		closing, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		// The reply follows any fault that is still on its way.
		_ = chromedp.Do(closing, chromedp.Evaluate[chromedp.Void]("0"))
		for _, fault := range p.takeFaults() {
			t.Error(fault)
		}
		_ = chromedp.Cancel(closing)
		closeTab()
		stop()
		_ = os.RemoveAll(home)
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting %s: %v", program, err)
	}
	p.Resize(1400, 900)
	p.Load(path, address)
	return p
}

// Load opens a file afresh at an address such as "timeline?rank=3", and waits for that view.
func (p *Page) Load(path, address string) {
	p.t.Helper()
	file := (&url.URL{Scheme: "file", Path: path}).String()
	p.mu.Lock()
	p.file = file
	p.mu.Unlock()
	p.do("loading "+file, chromedp.Navigate("about:blank"), chromedp.Navigate(file+"#"+strings.TrimPrefix(address, "#")))
	p.WaitForView(address)
}

func (p *Page) watch(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	note := func(format string, args ...any) { p.faults = append(p.faults, fmt.Sprintf(format, args...)) }
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		note("the page threw: %v", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			var words []string
			for _, arg := range e.Args {
				words = append(words, string(arg.Value)+arg.Description)
			}
			note("console error: %s", strings.Join(words, " "))
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			note("%s error: %s", e.Entry.Source, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if asked := e.Request.URL; !strings.HasPrefix(asked, "data:") && unescaped(asked) != unescaped(p.file) {
			note("the page requested %s", asked)
		}
	}
}

// unescaped undoes the differences in how Go and Chromium write a path.
func unescaped(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}

func (p *Page) takeFaults() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults := p.faults
	p.faults = nil
	return faults
}

// run ends the test if the action fails or the page has had a fault.
func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if faults := p.takeFaults(); faults != nil {
		p.t.Fatalf("%s: %s", what, strings.Join(faults, "\n"))
	}
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

func (p *Page) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, what, chromedp.Steps(steps...))
}

func call[P, R any](p *Page, command cdp.Command[P, R], parameters P) {
	p.t.Helper()
	p.do(command.Method, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, command, parameters)
		return err
	}))
}
