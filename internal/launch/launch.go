// Package launch is the work of collect: it decides how to run a target, readies a recorder and an
// experiment for it, runs it, and seals what it leaves.
package launch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"go.uber.org/zap"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/handoff"
)

// Options says what to run and how to record it.
type Options struct {
	handoff.Settings          // Run chooses the Experiment; Ranks is 0 unless the user gave it
	Command          []string // the target and its arguments
	Output           string   // the experiment's name; empty for the next test.N.er
	Directory        string   // that holds the experiment; empty for the current one
	NetworkGiven     bool     // whether the user chose Latency or Bandwidth
	Group            string   // the group to add the experiment to, if any
	Notes            []string // the user's comments
	DryRun           bool     // whether only to say what would be done
}

// Run records one run of the target, and returns the status to exit with. After an error the target
// has not run and no experiment is left; StatusOf gives the status.
func Run(options Options, log *zap.SugaredLogger) (int, error) {
	destination, err := chooseDestination(options.Output, options.Directory)
	if err != nil {
		return 0, err
	}
	if err := destination.joinGroup(options.Group, options.Directory); err != nil {
		return 0, err
	}
	p, err := makePlan(options)
	if err != nil {
		return 0, err
	}
	if options.DryRun {
		describe(options.Settings, p, destination, log)
		return 0, nil
	}
	var variables []string
	if !p.simulated {
		if variables, err = buildCollector(p.libraries); err != nil {
			return 0, err
		}
	}

	signals, release := catchSignals(p.toggle)
	defer release()
	manifest := newManifest(options, p)
	path, err := destination.claim(func(path string) error { return experiment.Create(path, manifest) })
	if err != nil {
		return 0, err
	}
	var end ending
	settings := options.Settings
	if settings.Experiment, err = absolute(path); err == nil {
		variables = append(variables, settings.Environment()...)
		for _, variable := range variables {
			log.Debug("setting ", ShellWords(variable))
		}
		log.Debug("running ", ShellWords(p.command...))
		end, err = execute(p, variables, signals)
	}
	if err != nil {
		return 0, errors.Join(err, os.RemoveAll(path))
	}
	if err := destination.addToGroup(path); err != nil {
		log.Warnf("%s is not in its group: %v", path, err)
	}
	return conclude(path, end, log), nil
}

// describe says what a run would do.
func describe(settings handoff.Settings, p plan, d destination, log *zap.SugaredLogger) {
	settings.Experiment = filepath.Join(d.directory, d.nameFor(d.highestNumber()+1))
	log.Info("would run ", ShellWords(p.command...))
	for _, library := range p.libraries {
		log.Info("with the MPI library ", library.Path)
	}
	for _, variable := range settings.Environment() {
		log.Info("with ", ShellWords(variable))
	}
}

// conclude seals the experiment, tells the user of it, and returns the status to exit with.
func conclude(path string, end ending, log *zap.SugaredLogger) int {
	if end.signal != 0 {
		log.Warnf("the target was killed by signal %d (%v)", end.signal, end.signal)
	}
	warnings, err := seal(path, end)
	for _, warning := range warnings {
		log.Warn(warning)
	}
	if err != nil {
		log.Errorf("%s is left unsealed: %v", path, err)
		if end.status == 0 {
			return StatusFailure
		}
		return end.status
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	log.Infof("recorded %s; read it with: erprint %s", path, ShellWords(path))
	return end.status
}
