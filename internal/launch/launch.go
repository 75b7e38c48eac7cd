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
	"github.com/waitall/waitall/internal/words"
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
			return 0, err
		}
		if p.launches {
			p.command = keepCollector(p.command, variables)
		}
	}

	signals, release := catchSignals(p.toggle)
	defer release()
	path, err := destination.open(p.rank, newManifest(options, p), log)
	if err != nil {
		return 0, err
	}
	var end ending
	settings := options.Settings
	manifest, err := experiment.ReadManifest(path)
	if settings.ID = manifest.ID; err == nil {
		settings.Experiment, err = absolute(path)
	}
	if err == nil {
		variables = append(variables, settings.Environment()...)
		for _, variable := range variables {
			log.Debug("setting ", words.Shell(variable))
		}
		log.Debug("running ", words.Shell(p.command...))
		end, err = executeOnHosts(p, variables, signals, log)
	}
	if p.rank != nil {
		if err != nil {
			log.Error(err)
			end.status = StatusOf(err)
		}
		return p.rank.leave(path, end, func(end ending) int { return conclude(path, p, end, log) }, log), nil
	}
	if err != nil {
		return 0, errors.Join(err, os.RemoveAll(path))
	}
	return conclude(path, p, end, log), nil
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

// conclude seals the experiment, tells the user of it, and returns the status to exit with.
func conclude(path string, p plan, end ending, log *zap.SugaredLogger) int {
	if end.signal != 0 {
		log.Warnf("the target was killed by signal %d (%v)", end.signal, end.signal)
	}
	warnings, err := seal(path, end)
	for _, warning := range warnings {
		log.Warn(warning)
	}
	if err != nil {
		// The logs still read, and a job script must not fail for our sake.
		log.Warnf("%s is left unsealed, until erprint -index seals it: %v", path, err)
		return end.status
	}
	explainMissingRanks(path, p, log)
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	log.Infof("recorded %s; read it with: erprint %s", path, words.Shell(path))
	return end.status
}

// explainMissingRanks says what was kept of a run in which no rank was recorded.
func explainMissingRanks(path string, p plan, log *zap.SugaredLogger) {
	e, err := experiment.Open(path)
	if err != nil || e.UsedMPI || p.simulated {
		return
	}
	kept := "the experiment holds a clock profile only"
	if len(e.Processes) == 0 || e.Manifest.Settings.Interval == 0 {
		kept = "the experiment holds no calls and no clock samples"
	}
	if p.launches || p.rank != nil {
		log.Warnf("no MPI rank was recorded: either none called MPI_Init, or the collector did not reach them "+
			"(a statically linked program, a replaced LD_PRELOAD, a host that cannot see %s); %s", path, kept)
	} else {
		log.Infof("no process was seen to initialise MPI; %s", kept)
	}
}
