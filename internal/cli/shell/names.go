package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/binary/debuginfod"
	"github.com/waitall/waitall/internal/output/report"
)

// naming is what a session and its copies remember of their searches for names.
type naming struct {
	// servers is nil unless the environment names some.
	servers *debuginfod.Client
	// searched holds the search that each open experiment last had.
	searched map[*experiment.Experiment]string
	// gained is set once a search path has supplied names, and advised once the user knows that it can.
	gained, advised bool
}

// nameSearch looks for binaries where source and disasm do, and then asks the servers.
func (s *session) nameSearch(ctx context.Context, path string) experiment.Search {
	paths := s.annotation.search
	search := experiment.Search{
		Places: func(recorded string) []string { return paths.Candidates(recorded, []string{path}) },
		Files:  paths.Files(),
	}
	if servers := s.naming.servers; servers != nil {
		search.Fetch = func(buildID []byte, kind string) string { return servers.Fetch(ctx, buildID, kind) }
	}
	return search
}

// findNames gives the experiments the names that the search path has for them, and spells them alike.
// Names stay once they are found, and so a rehearsal finds them for the reports before it too.
func (s *session) findNames(ctx context.Context) error {
	search, searched := fmt.Sprintf("%q", s.annotation.search), map[*experiment.Experiment]string{}
	for _, run := range s.subject {
		if run.MachineView != s.machineView && !s.rehearsing {
			e, err := run.WithMachineView(s.machineView)
			if err != nil {
				return err
			}
			run.Reopen(e)
		}
		if s.naming.searched[run.Experiment] != search {
			e, err := run.WithNames(s.nameSearch(ctx, run.Path))
			if err = errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			if e != run.Experiment {
				run.Reopen(e)
				s.naming.gained = s.naming.gained || s.annotation.search.IsChosen()
			}
		}
		searched[run.Experiment] = search
	}
	if !maps.Equal(searched, s.naming.searched) {
		s.naming.searched = searched
		experiment.SpellAlike(slices.Collect(maps.Keys(searched))...)
	}
	s.warnOfServers()
	return nil
}

func (s *session) warnOfServers() {
	if s.naming.servers != nil {
		for _, failure := range s.naming.servers.Failures() {
			s.warn(failure.Error())
		}
	}
}

// warnOfUnnamed follows a report. It waits until then, since a setting may supply the names.
func (s *session) warnOfUnnamed() {
	for _, run := range s.subject {
		for _, warning := range run.Unnamed() {
			s.warnOf(run.Path, warning)
		}
		if object := report.MostlyUnnamed(run); object != "" && !s.naming.advised {
			s.naming.advised = true
			s.warnOf(run.Path, "most of this is in functions without names, chiefly in "+object+
				"; give the folder of an unstripped copy or of its debug file with -addpath, or set DEBUGINFOD_URLS, and keep the names with -index")
		}
	}
}
