package run

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// IsFormat1 reports whether some log predates payloads and the identities of windows and files.
func IsFormat1(e *experiment.Experiment) bool {
	return slices.ContainsFunc(e.Processes, func(p *experiment.Process) bool { return p.Format == 1 })
}

var (
	// locking calls may wait for a rank that no record names.
	locking = regexp.MustCompile(`^MPI_(Win_lock(_all)?|File_i?(read|write)_shared)(_c)?$`)
	// pairing calls wait for fellows that format 1 cannot find.
	pairing = regexp.MustCompile(`^MPI_(Win_(fence|start|complete|wait|test|free|set_info)|` +
		`File_(.*_(all|ordered).*|close|sync|set_.*|preallocate|seek_shared))$`)
)

// UnseenWaits names the run's calls on windows and files whose waiting counts as work, or returns "".
func (r *Run) UnseenWaits() string {
	called := map[string]bool{}
	for stack := range experiment.StackID(r.StackCount()) {
		called[replay.Function(r.Experiment, stack)] = true
	}
	among := func(pattern *regexp.Regexp) string {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(called)), func(name string) bool { return !pattern.MatchString(name) })
		return strings.Join(names, ", ")
	}
	if names := among(pairing); names != "" && IsFormat1(r.Experiment) {
		return "format 1 counts waiting in " + names + " as mpiwork; record it again with this version of collect"
	}
	if names := among(locking); names != "" {
		return "waiting for the locks of " + names + " counts as mpiwork"
	}
	return ""
}
