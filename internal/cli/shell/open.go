package shell

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
)

func (s *session) open(paths []string) error {
	if s.comparing && len(paths) != 2 {
		return fmt.Errorf("diff takes two experiments, BASE and NEW, and was given %d", len(paths))
	}
	if len(paths) == 0 {
		latest, err := latestExperiment()
		if err != nil {
			return err
		}
		paths = []string{latest}
	}
	if !s.comparing {
		var err error
		if paths, err = expandGroups(paths); err != nil {
			return err
		}
	}
	for _, path := range paths {
		e, err := experiment.Open(path)
		if err != nil {
			return err
		}
		s.subject = append(s.subject, run.New(e))
		s.warnOnOpening(s.subject[len(s.subject)-1])
	}
	s.layout.Columns = s.defaultColumns()
	return nil
}

func (s *session) warnOnOpening(run *run.Run) {
	if warning := run.IncompleteWarning("-status"); warning != "" {
		s.warn(run.Path + ": " + warning)
	}
	unnamed := run.Unnamed()
	for _, warning := range run.AllWarnings() {
		if !slices.Contains(unnamed, warning) {
			s.warnOf(run.Path, warning)
		}
	}
}

// isGone tells an experiment that has left its path from one that is damaged there.
func isGone(run *run.Run) bool {
	if manifest, err := experiment.ReadManifest(run.Path); err == nil {
		return manifest.ID != run.Manifest.ID && run.Manifest.ID != 0 // Zero is that of a manifest that was not believed.
	}
	_, err := os.Stat(run.Path)
	return errors.Is(err, os.ErrNotExist)
}

// followSealing opens again the experiments whose jobs have ended since, so that reports cover all of them.
func (s *session) followSealing() error {
	for _, run := range s.subject {
		if isGone(run) {
			return fmt.Errorf("%s was removed, renamed or replaced after it was opened", run.Path)
		}
		if !run.Outdated() {
			continue
		}
		e, err := experiment.Open(run.Path)
		if err != nil {
			return err
		}
		run.Reopen(e)
		s.warnOf(run.Path, "it has been sealed meanwhile, and reports now cover all of it")
		s.warnOnOpening(run)
	}
	return nil
}

var defaultName = regexp.MustCompile(`^test\.(\d+)\.er$`)

func latestExperiment() (string, error) {
	entries, err := os.ReadDir(".")
	if err != nil {
		return "", err
	}
	latest, highest := "", -1
	for _, entry := range entries {
		if match := defaultName.FindStringSubmatch(entry.Name()); match != nil {
			if n, err := strconv.Atoi(match[1]); err == nil && n > highest {
				latest, highest = entry.Name(), n
			}
		}
	}
	if latest == "" {
		return "", errors.New("no experiment is named and there is no test.N.er here; record one with collect -- ./app")
	}
	return latest, nil
}

// openSides opens the arguments, and remembers which experiments each stands for.
func (s *session) openSides(paths []string) error {
	if len(paths) == 0 || s.comparing && len(paths) != 2 {
		if err := s.open(paths); err != nil {
			return err
		}
		s.sides = []report.Side{{Name: s.subject[0].Path, Subject: s.subject}}
		return nil
	}
	for _, path := range paths {
		if err := s.add(path); err != nil {
			return err
		}
	}
	s.layout.Columns = s.defaultColumns()
	if s.comparing {
		s.warnOfUnlikeSides()
	}
	return nil
}
