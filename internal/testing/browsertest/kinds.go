package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// kind is all that differs between browsers.
type kind struct {
	// prepare returns a command that keeps its files in home, and the capabilities to ask of it.
	prepare func(t testing.TB, home string) (command []string, capabilities object)
	// listening finds the port in the command's output.
	listening *regexp.Regexp
	// prefer sets a page's colour scheme, for which the two have no command in common.
	prefer func(p *Page, scheme string)
}

// kinds has the values of WAITALL_TEST_BROWSER.
var kinds = map[string]kind{
	"chromium": {prepareChromium, regexp.MustCompile(`started successfully on port (\d+)`), preferInChromium},
	"firefox":  {prepareFirefox, regexp.MustCompile(`BiDi listening on ws://\S+:(\d+)`), preferInFirefox},
}

func prepareChromium(t testing.TB, home string) ([]string, object) {
	t.Helper()
	arguments := []string{
		"--headless", "--user-data-dir=" + home, "--disable-gpu", "--disable-smooth-scrolling", "--disable-extensions", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	options := object{"binary": testenv.Program(t, "chromium"), "args": arguments}
	return []string{testenv.Program(t, "chromedriver"), "--port=0"}, object{"goog:chromeOptions": options}
}

func preferInChromium(p *Page, scheme string) {
	p.t.Helper()
	var tab struct{ Session string }
	p.call("goog:cdp.getSession", object{"context": p.tab}, &tab)
	p.call("goog:cdp.sendCommand", object{
		"session": tab.Session, "method": "Emulation.setEmulatedMedia",
		"params": object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}},
	}, nil)
}

// firefoxSettings turn off all that would use the network, and then what would waste time.
var firefoxSettings = object{
	"network.dns.disabled":                       true,
	"network.trr.mode":                           5,
	"network.proxy.type":                         0,
	"network.captive-portal-service.enabled":     false,
	"network.connectivity-service.enabled":       false,
	"app.normandy.enabled":                       false,
	"app.update.disabledForTesting":              true,
	"extensions.update.enabled":                  false,
	"extensions.systemAddon.update.enabled":      false,
	"media.gmp-manager.updateEnabled":            false,
	"datareporting.healthreport.uploadEnabled":   false,
	"datareporting.policy.dataSubmissionEnabled": false,
	"datareporting.usage.uploadEnabled":          false,
	"toolkit.telemetry.enabled":                  false,
	"services.settings.server":                   "data:,#remote-settings-dummy/v1",

	"browser.startup.page":             0,
	"browser.newtabpage.enabled":       false,
	"browser.newtab.preload":           false,
	"dom.ipc.processPrelaunch.enabled": false,
	"dom.ipc.keepProcessesAlive.file":  1,
	"dom.ipc.keepProcessesAlive.web":   1,
	"dom.ipc.processCount":             1,
	"fission.autostart":                false,
	"general.smoothScroll":             false,
	"ui.prefersReducedMotion":          1,
}

func prepareFirefox(t testing.TB, home string) ([]string, object) {
	t.Helper()
	var settings strings.Builder
	for name, value := range firefoxSettings {
		fmt.Fprintf(&settings, "user_pref(%q, %#v);\n", name, value)
	}
	if err := os.WriteFile(filepath.Join(home, "user.js"), []byte(settings.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	return []string{
		"env", "MOZ_DISABLE_NONLOCAL_CONNECTIONS=1", "MOZ_CRASHREPORTER_DISABLE=1", testenv.Program(t, "firefox-esr"),
		"--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0", "--remote-allow-system-access",
	}, object{}
}

// preferInFirefox does as its developer tools do, from the browser's own window.
func preferInFirefox(p *Page, scheme string) {
	p.t.Helper()
	var windows struct{ Contexts []struct{ Context string } }
	p.call("browsingContext.getTree", object{"moz:scope": "chrome"}, &windows)
	p.evaluate(windows.Contexts[0].Context, "gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = "+Quote(scheme))
}
