package pprofweb

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

const (
	mainSource = "profile"
	baseSource = "base"
)

// pprofViews runs pprof's driver as far as its handlers, by path.
func pprofViews(p, base *profile.Profile) (views map[string]http.Handler, err error) {
	err = driver.PProf(&driver.Options{
		Flagset: flags{diff: base != nil},
		Fetch:   sources{mainSource: p, baseSource: base},
		Sym:     noTools{}, Obj: noTools{}, UI: silence{},
		HTTPServer: func(args *driver.HTTPServerArgs) error {
			views = args.Handlers
			return nil
		},
	})
	return views, err
}

// sources hands over profiles from memory. With no URL, pprof saves no copy of them.
type sources map[string]*profile.Profile

func (s sources) Fetch(name string, _, _ time.Duration) (*profile.Profile, string, error) {
	return s[name].Copy(), "", nil // as if parsed, since merging relies on what the parser fills in
}

// noTools keeps pprof from running programs on the paths that an experiment names.
type noTools struct{}

var errNoTools = errors.New("binaries are not read here; erprint -disasm shows machine code")

func (noTools) Symbolize(string, driver.MappingSources, *profile.Profile) error { return nil }

func (noTools) Open(string, uint64, uint64, uint64, string) (driver.ObjFile, error) {
	return nil, errNoTools
}

func (noTools) Disasm(string, uint64, uint64, bool) ([]driver.Inst, error) { return nil, errNoTools }

// silence is pprof's terminal. The errors of a view appear in the browser.
type silence struct{}

func (silence) ReadLine(string) (string, error)     { return "", io.EOF }
func (silence) Print(...any)                        {}
func (silence) PrintErr(...any)                     {}
func (silence) IsTerminal() bool                    { return false }
func (silence) WantBrowser() bool                   { return false }
func (silence) SetAutoComplete(func(string) string) {}

// flags is the command line "-http=localhost:0 [-diff_base=base] profile".
type flags struct{ diff bool }

func (flags) Bool(_ string, value bool, _ string) *bool          { return &value }
func (flags) Int(_ string, value int, _ string) *int             { return &value }
func (flags) Float64(_ string, value float64, _ string) *float64 { return &value }
func (flags) ExtraUsage() string                                 { return "" }
func (flags) AddExtraUsage(string)                               {}
func (flags) Parse(func()) []string                              { return []string{mainSource} }

func (flags) String(name, value, _ string) *string {
	if name == "http" {
		value = "localhost:0"
	}
	return &value
}

func (f flags) StringList(name, value, _ string) *[]*string {
	if name == "diff_base" && f.diff {
		value = baseSource
	}
	return &[]*string{&value}
}
