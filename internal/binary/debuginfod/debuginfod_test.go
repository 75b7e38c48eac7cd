package debuginfod

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func clientOf(t *testing.T, handlers ...http.HandlerFunc) (*Client, *atomic.Int32) {
	t.Helper()
	urls, requests := "", new(atomic.Int32)
	for _, handler := range handlers {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			handler(w, r)
		}))
		t.Cleanup(server.Close)
		urls += server.URL + "/ "
	}
	t.Setenv("DEBUGINFOD_URLS", urls)
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	return FromEnvironment(), requests
}

func TestNoServersNoClient(t *testing.T) {
	if client, _ := clientOf(t); client != nil {
		t.Errorf("got %+v", client)
	}
}

func TestFilesAndMissesAreCached(t *testing.T) {
	client, requests := clientOf(t, http.NotFound, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/buildid/ab01/debuginfo" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "data")
	})
	for range 2 {
		path := client.Fetch(t.Context(), []byte{0xab, 1}, "debuginfo")
		if data, _ := os.ReadFile(path); string(data) != "data" || path != filepath.Join(client.cache, "ab01", "debuginfo") {
			t.Errorf("%q holds %q", path, data)
		}
		if path := client.Fetch(t.Context(), []byte{2}, "debuginfo"); path != "" {
			t.Errorf("a miss gave %q", path)
		}
	}
	if requests.Load() != 4 || client.Failures() != nil {
		t.Errorf("%d requests, failures %v", requests.Load(), client.Failures())
	}
}

func TestASilentServerIsGivenUpAndLeavesNothing(t *testing.T) {
	client, requests := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "half")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	client.timeout = 100 * time.Millisecond
	for id := range byte(2) {
		if path := client.Fetch(t.Context(), []byte{id}, "debuginfo"); path != "" {
			t.Errorf("got %q", path)
		}
	}
	left, _ := filepath.Glob(filepath.Join(client.cache, "*", "*"))
	if failures := client.Failures(); len(failures) != 1 || !strings.Contains(failures[0].Error(), "silent") || requests.Load() > 1 || left != nil {
		t.Errorf("failures %v, %d requests, files %q", failures, requests.Load(), left)
	}
}
