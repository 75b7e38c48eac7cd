package launch

import (
	"fmt"
	"slices"
	"syscall"

	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/record/mpilib"
)

// plan is what will run, worked out before anything is built or written.
type plan struct {
	path      string   // of the program to start
	command   []string // its arguments, from its name on
	simulated bool
	launches  bool              // whether the program to start is a launcher
	toggle    syscall.Signal    // of -y, or 0
	rank      *rank             // nil unless a launcher started collect for each rank
	libraries []*mpilib.Library // that the ranks are known to load
}

// makePlan decides which of collect's forms the command is.
func makePlan(options Options) (plan, error) {
	target, err := findProgram(options.Command[0])
	if err != nil {
		return plan{}, err
	}
	if err := target.checkPreloadable(); err != nil && !target.isLauncher() {
		return plan{}, err
	}
	p := plan{path: target.path, command: options.Command, launches: target.isLauncher(), toggle: options.Toggle.Signal}
	switch {
	case target.kind == simulated && p.toggle != 0:
		return plan{}, Errorf(StatusUsage, "-y is not available on the simulated runtime, which %s uses", target.name)
	case target.kind == simulated && options.Window != handoff.Window{}:
		return plan{}, Errorf(StatusUsage, "-t is not available on the simulated runtime, which %s uses", target.name)
	case target.kind == simulated:
		p.simulated = true
	case target.isLauncher() && options.Ranks != 0:
		return plan{}, Errorf(StatusUsage, "%s starts the ranks itself; give -np to it, not to collect", target.name)
	case target.isLauncher():
		p.libraries, err = launchedLibraries(target, options.Command[1:])
	default:
		err = p.planProgram(target, options.Ranks)
	}
	if !p.simulated && !p.launches {
		p.rank = ownRank()
	}
	if err == nil && len(p.libraries) > 0 && options.NetworkGiven {
		err = Errorf(StatusUsage,
			"--latency, --bandwidth, --bcast and --allreduce set the simulated network, but this command uses a real MPI library")
	}
	return p, err
}

// speaks reports whether this collect is the one to say what every rank's would.
func (p plan) speaks() bool { return p.rank == nil || p.rank.Number == 0 }

// planProgram plans for a target that is no launcher, and puts one before it if ranks were asked for.
func (p *plan) planProgram(target program, ranks int) error {
	var library *mpilib.Library
	var err error
	if target.kind == dynamic {
		if library, err = mpilib.LoadedBy(target.path); err != nil {
			return Errorf(StatusNotFound, "cannot load %s: %w", target.name, cause(err))
		}
	}
	if library != nil {
		p.libraries = []*mpilib.Library{library}
	}
	if ranks == 0 {
		return nil
	}

	advice := fmt.Sprintf("name the launcher yourself: collect -- mpirun -np %d %s", ranks, words.Shell(p.command...))
	if library == nil {
		return Errorf(StatusUsage, "-np needs a program that is linked to MPI, and %s is not; if it loads MPI later, %s", target.name, advice)
	}
	if slices.Contains(p.command, ":") {
		return Errorf(StatusUsage, "a launcher would take the argument \":\" for the start of another program; if it is one, %s", advice)
	}
	launcher, err := library.LaunchCommand(ranks)
	if err != nil {
		return fmt.Errorf("%w; %s", err, advice)
	}
	p.launches = true
	p.path, p.command = launcher[0], slices.Concat(launcher, []string{target.path}, p.command[1:])
	return nil
}
