// Package debuginfod fetches debug files by build ID from the servers that DEBUGINFOD_URLS names,
// into the cache that other clients of such servers use too.
package debuginfod

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"
)

const (
	defaultTimeout = 10 * time.Second
	// missLifetime is how long an empty file in the cache says that no server has the real one.
	missLifetime = 10 * time.Minute
	maxSize      = 32 << 30
)

// Client is safe for concurrent use.
type Client struct {
	servers []string
	cache   string
	// timeout is how long a server may stay silent.
	timeout time.Duration

	mu     sync.Mutex
	failed map[string]error // the servers that are asked no more
}

// FromEnvironment returns nil unless DEBUGINFOD_URLS names a server.
func FromEnvironment() *Client {
	c := &Client{cache: os.Getenv("DEBUGINFOD_CACHE_PATH"), timeout: defaultTimeout, failed: map[string]error{}}
	for _, word := range strings.Fields(os.Getenv("DEBUGINFOD_URLS")) {
		// Other words set a policy on signatures.
		if !strings.HasPrefix(word, "ima:") {
			c.servers = append(c.servers, strings.TrimRight(word, "/"))
		}
	}
	if len(c.servers) == 0 {
		return nil
	}
	if home, err := os.UserCacheDir(); err == nil {
		c.cache = cmp.Or(c.cache, filepath.Join(home, "debuginfod_client"))
	}
	if seconds, err := strconv.ParseUint(os.Getenv("DEBUGINFOD_TIMEOUT"), 10, 32); err == nil && seconds > 0 {
		c.timeout = time.Duration(seconds) * time.Second
	}
	return c
}

// Failures says which servers were given up, and why.
func (c *Client) Failures() (failures []error) {
	for _, server := range c.servers {
		if err := c.failure(server); err != nil {
			failures = append(failures, fmt.Errorf("no debug files from %s: %w", withoutUser(server), err))
		}
	}
	return failures
}

func withoutUser(server string) string {
	if address, err := url.Parse(server); err == nil {
		return address.Redacted()
	}
	return server
}

func (c *Client) failure(server string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failed[server]
}

var (
	errAbsent  = errors.New("the server lacks the file")
	errNoCache = errors.New("there is no folder for them; set DEBUGINFOD_CACHE_PATH")
)

// Fetch returns the path of a build's "debuginfo" or "executable", or "" if it cannot be had.
func (c *Client) Fetch(ctx context.Context, buildID []byte, kind string) string {
	id := hex.EncodeToString(buildID)
	path := filepath.Join(c.cache, id, kind)
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return path
	} else if err == nil && time.Since(info.ModTime()) < missLifetime {
		return ""
	}
	misses := 0
	for _, server := range c.servers {
		if c.failure(server) != nil {
			continue
		}
		switch err := c.download(ctx, server+"/buildid/"+id+"/"+kind, path); {
		case err == nil:
			return path
		case errors.Is(err, errAbsent):
			misses++
		case ctx.Err() == nil:
			c.mu.Lock()
			c.failed[server] = err
			c.mu.Unlock()
		}
	}
	if misses == len(c.servers) {
		_ = save(path, strings.NewReader("")) // Otherwise the servers are merely asked again.
	}
	return ""
}

func (c *Client) download(ctx context.Context, address, path string) error {
	if c.cache == "" {
		return errNoCache
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("it was silent for %v", c.timeout)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the address
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	switch response.StatusCode {
	case http.StatusOK:
		return save(path, watchedReader{http.MaxBytesReader(nil, response.Body, maxSize), silence, c.timeout})
	case http.StatusNotFound:
		return errAbsent
	}
	return fmt.Errorf("it answered %s", response.Status)
}

// watchedReader puts a timer back whenever data arrive.
type watchedReader struct {
	from    io.Reader
	timer   *time.Timer
	timeout time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.timer.Reset(r.timeout)
	return r.from.Read(p)
}

func save(path string, data io.Reader) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	if _, err := io.Copy(file, data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
