// Package launch is the work of collect: it decides how to run a target, readies a recorder and an
// experiment for it, runs it, and seals what it leaves.
package launch

import (
	"errors"
	"os"
	"path/filepath"

	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/record/handoff"
)

// Options says what to run and how to record it.
type Options struct {
	handoff.Settings          // Run chooses the Experiment; Ranks is 0 unless the user gave it
	Command          []string // the target and its arguments
	Output           string   // the experiment's name; empty for the next test.N.er
	Directory        string   // that holds the experiment; empty for the current one
	NetworkGiven     bool     // whether the user chose Latency, Bandwidth, Bcast or Allreduce
	PvarDefault      bool     // whether PvarInterval is ours to choose
	Group            string   // the group to add the experiment to, if any
	Notes            []string // the user's comments
	Summary          bool     // whether to print erprint's summary after the run
	DryRun           bool     // whether only to say what would be done
}

// Run records one run of the target, and returns the status to exit with. After an error the target
// has not run; StatusOf gives the status.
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
	if p.simulated && options.PvarDefault {
		// A whole simulated run may be shorter than the usual interval.
		options.PvarInterval = options.Latency
	}
	if err := destination.checkFree(); err != nil && p.rank == nil {
		return 0, err
	}
	if options.DryRun {
		if p.speaks() {
			describe(options.Settings, p, destination, log)
		}
		return 0, nil
	}
	var variables []string
	if !p.simulated {
		if variables, err = collectorFor(p, options.MPI, log); err != nil {
			return 0, withFileLimit(err)
		}
		p.command = keepCollector(p.command, ourPreload(variables))
	}

	signals, release := catchSignals(p.toggle)
	defer release()
	path, err := destination.open(p.rank, newManifest(options, p), log)
	if err != nil {
		return 0, err
	}
	own, err := hold(path)
	if err != nil {
		return 0, err
	}
	defer own.release()
	settings := options.Settings
	settings.Experiment, settings.ID = own.absolute, own.id
	variables = append(variables, settings.Environment()...)
	for _, variable := range variables {
		log.Debug("setting ", words.Shell(variable))
	}
	log.Debug("running ", words.Shell(p.command...))
	end, err := executeOnHosts(p, variables, signals, log)
	if err != nil && p.rank == nil {
		return 0, errors.Join(err, os.RemoveAll(path))
	} else if err != nil {
		end.status = StatusOf(err)
	}
	if end.signal != 0 {
		log.Warnf("the target was killed by signal %d (%v)", end.signal, end.signal)
	}
	path, found := own.find()
	switch {
	case !found:
		log.Warnf("this run's experiment is gone: %s was removed or replaced during the run, and nothing of that name was touched", path)
	case p.rank != nil:
		p.rank.leave(path, end, func(end ending) { conclude(path, p, end, options.Summary, log) }, log)
	default:
		conclude(path, p, end, options.Summary, log)
	}
	return end.status, err
}

// describe says what a run would do.
func describe(settings handoff.Settings, p plan, d destination, log *zap.SugaredLogger) {
	settings.Experiment = filepath.Join(d.directory, d.nameFor(d.highestNumber()+1))
	log.Info("would run ", words.Shell(p.command...))
	for _, library := range p.libraries {
		log.Info("with the MPI library ", library.Path)
	}
	for _, variable := range settings.Environment() {
		log.Info("with ", words.Shell(variable))
	}
}
