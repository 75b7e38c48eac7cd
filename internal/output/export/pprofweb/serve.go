// Package pprofweb serves pprof's own web interface on the loopback address.
package pprofweb

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// Serve shows p, less base unless that is nil, until ctx ends. A port of 0 is any free one.
// It tells ready the URL once connections are accepted.
func Serve(ctx context.Context, port int, p, base *profile.Profile, ready func(url string) error) error {
	views, err := pprofViews(p, base)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := ready("http://" + listener.Addr().String() + "/"); err != nil {
		return err
	}
	// pprof's own redirection is permanent, and a browser would remember it for whatever has the port next.
	views["/"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := url.URL{Path: "/flamegraph", RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, first.String(), http.StatusTemporaryRedirect)
	})
	server := &http.Server{Handler: http.NewCrossOriginProtection().Handler(route(views)), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func route(views map[string]http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A web page can point its own name at this address. Any port will do, since a tunnel may change it.
		host := (&url.URL{Host: r.Host}).Hostname()
		switch view := views[r.URL.Path]; {
		case !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback():
			http.Error(w, "erprint answers only as localhost", http.StatusForbidden)
		case view == nil:
			http.NotFound(w, r)
		default:
			view.ServeHTTP(w, r)
		}
	})
}
