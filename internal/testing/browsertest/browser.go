package browsertest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// browser is slow to start, so the tests of a package share one, with a tab for each page.
type browser struct {
	kind
	// leash is the input of the keeper.
	leash io.Closer

	mu      sync.Mutex
	session *session
	pages   map[string]*Page // by tab
	front   string           // the one tab that draws
}

// keeper runs a browser until its own input closes, as it does however the tests end. It then
// ends the browser's group of processes, and removes its home.
const keeper = `setsid "$@" </dev/null & exec >/dev/null 2>&1; read -r _; kill -KILL -$!; wait; rm -rf "$HOME" || { sleep 1; rm -rf "$HOME"; }`

var shared struct {
	sync.Mutex
	*browser
}

func sharedBrowser(t testing.TB) *browser {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.browser == nil || shared.lost() {
		shared.browser = start(t)
	}
	return shared.browser
}

func start(t testing.TB) *browser {
	t.Helper()
	name := cmp.Or(os.Getenv("WAITALL_TEST_BROWSER"), "chromium")
	chosen, known := kinds[name]
	if !known {
		t.Fatalf("WAITALL_TEST_BROWSER is %q, and not chromium or firefox", name)
	}
	b := &browser{kind: chosen, pages: map[string]*Page{}}
	home, err := os.MkdirTemp("", "browser")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if b.leash == nil {
			_ = os.RemoveAll(home)
		}
	}()
	command, capabilities := b.prepare(t, home)
	port, err := b.launch(command, home)
	if err == nil {
		err = b.connect(port, capabilities)
	}
	if err != nil {
		t.Fatalf("starting %s: %v", name, err)
	}
	return b
}

// launch returns the port on which the command listens.
func (b *browser) launch(command []string, home string) (port string, err error) {
	process := exec.Command("sh", append([]string{"-c", keeper, "sh"}, command...)...)
	process.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home}
	// An interrupt from the terminal must leave the keeper to do its work.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := process.StdoutPipe()
	if err != nil {
		return "", err
	}
	process.Stderr = process.Stdout
	if b.leash, err = process.StdinPipe(); err != nil {
		return "", err
	}
	if err := process.Start(); err != nil {
		return "", err
	}
	defer time.AfterFunc(patience, func() { _ = b.leash.Close() }).Stop()
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if found := b.listening.FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return found[1], nil
		}
	}
	return "", fmt.Errorf("it named no port: %s", strings.Join(said, "\n"))
}

// policyWatch reports a breach of the security policy, which is no event of the protocol.
const policyWatch = `() => addEventListener("securitypolicyviolation", e => console.error("Content Security Policy forbids", e.blockedURI))`

func (b *browser) connect(port string, capabilities object) (err error) {
	if b.session, err = dial("ws://127.0.0.1:"+port+"/session", b.route); err != nil {
		return err
	}
	if err := b.session.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil); err != nil {
		return err
	}
	return errors.Join(
		b.session.call("session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}}, nil),
		b.session.call("script.addPreloadScript", object{"functionDeclaration": policyWatch}, nil))
}

// route gives an event to its page.
func (b *browser) route(parameters json.RawMessage) {
	var e event
	_ = json.Unmarshal(parameters, &e)
	if p := b.pages[cmp.Or(e.Context, e.Source.Context)]; p != nil {
		p.watch(e)
	}
}

func (b *browser) lost() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.session == nil
}

// call sends a command with a tab in front. The caller holds the lock.
func (b *browser) call(tab, method string, parameters object, result any) (err error) {
	if b.session == nil {
		return errors.New("the browser is lost")
	}
	if tab != "" && tab != b.front {
		b.front, err = tab, b.session.call("browsingContext.activate", object{"context": tab}, nil)
	}
	if err == nil {
		err = b.session.call(method, parameters, result)
	}
	if errors.As(err, new(lostError)) {
		b.session, _ = nil, b.leash.Close()
	}
	return err
}
