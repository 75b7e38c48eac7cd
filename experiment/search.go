package experiment

import (
	"slices"

	"github.com/waitall/waitall/internal/binary/symbolize"
)

// Search says where to look for the binaries and debug files that sealing lacked. Every field may
// be nil, and the functions are called concurrently. A file counts only if it is of the recorded build.
type Search struct {
	// Places returns the paths to try for a recorded one, which should be among them.
	Places func(recorded string) []string
	// Files may be of any object, whatever their names.
	Files []string
	// Fetch returns the path of a build's "debuginfo" or "executable" from a server, or "".
	Fetch func(buildID []byte, kind string) string
}

func (s *Search) withFiles(more []string) *symbolize.Search {
	if s == nil {
		return &symbolize.Search{Files: more}
	}
	return &symbolize.Search{Places: s.Places, Files: slices.Concat(s.Files, more), Fetch: s.Fetch}
}

// after returns a search that finds what an earlier one did too.
func (s Search) after(earlier *Search) *Search {
	if earlier == nil {
		return &s
	}
	both := Search{s.Places, slices.Concat(earlier.Files, s.Files), s.Fetch}
	if s.Fetch == nil {
		both.Fetch = earlier.Fetch
	}
	if s.Places == nil {
		both.Places = earlier.Places
	} else if earlier.Places != nil {
		both.Places = func(recorded string) []string { return slices.Concat(earlier.Places(recorded), s.Places(recorded)) }
	}
	return &both
}

// WithNames returns the experiment with the names, lines, inlined functions and tail calls that a
// search can add. That is e itself if there are none, and otherwise a fresh reading of its files,
// with other StackIDs.
func (e *Experiment) WithNames(search Search) (*Experiment, error) {
	lacking := builds{}
	for identity, b := range e.builds {
		lacking[identity] = &build{object: b.object, known: b.known, lacking: b.lacking}
	}
	if !lacking.probe(search.withFiles(commandFiles(e.Manifest))) {
		return e, nil
	}
	return openWith(e.Path, search.after(e.search), e.MachineView)
}
