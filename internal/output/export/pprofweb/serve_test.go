package pprofweb_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/waitall/waitall/internal/output/export/pprofweb"
)

func receives(count int64) *profile.Profile {
	function := &profile.Function{ID: 1, Name: "</script><b>"}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function}}}
	return &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "mpireceive", Unit: "count"}},
		Function:   []*profile.Function{function}, Location: []*profile.Location{location},
		Sample: []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{count}}},
	}
}

// serve returns the URL of a server that has to end cleanly with the test, and leave its home empty.
func serve(t *testing.T, p, base *profile.Profile) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("PATH", "")
	ctx, cancel := context.WithCancel(t.Context())
	urls, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- pprofweb.Serve(ctx, 0, p, base, func(url string) error { urls <- url; return nil })
		close(urls)
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
		if entries, err := os.ReadDir(home); err != nil || len(entries) > 0 {
			t.Errorf("home holds %v (%v)", entries, err)
		}
	})
	return <-urls
}

func get(t *testing.T, url, host string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func TestViewsNeedNoToolAndKeepNamesAsText(t *testing.T) {
	url := serve(t, receives(4321), nil)
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("serving at %q", url)
	}
	for _, view := range []string{"", "top", "peek?f=."} {
		status, body := get(t, url+view, "")
		if status != http.StatusOK || !strings.Contains(body, "4321") || strings.Contains(body, "</script><b>") {
			t.Errorf("/%s: status %d, with\n%s", view, status, body)
		}
	}
}

func TestOnlyLocalNamesAreAnswered(t *testing.T) {
	url := serve(t, receives(1), nil)
	for host, want := range map[string]int{
		"localhost:8080": http.StatusOK, "[::1]:8080": http.StatusOK,
		"other.test": http.StatusForbidden, "localhost.other.test:80": http.StatusForbidden,
	} {
		if got, _ := get(t, url+"top", host); got != want {
			t.Errorf("%s: got %d, want %d", host, got, want)
		}
	}
}

func TestTheBaseIsSubtracted(t *testing.T) {
	if _, body := get(t, serve(t, receives(1000), receives(5321))+"top", ""); !strings.Contains(body, `"Flat":-4321`) {
		t.Error(body)
	}
}
