package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/waitall/waitall/internal/base/notation"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/record/launch"
)

// options is the command line.
type options struct {
	launch.Options
	version     bool
	manual      bool
	shell       string
	verbose     bool
	mpiNamed    bool
	wrappersFor string
}

// declare sets the defaults, and binds each flag to its field.
func (o *options) declare(flags *pflag.FlagSet) {
	o.Interval, o.MPI = handoff.DefaultInterval, true
	o.Latency, o.Bandwidth = handoff.DefaultLatency, handoff.DefaultBandwidth
	o.Bcast, o.Allreduce = handoff.BcastBinomial, handoff.AllreduceDoubling

	flags.SetInterspersed(false) // whatever follows the target is the target's
	flags.SortFlags = false
	flags.Var(value[int]{&o.Ranks, parseRanks}, "np", "run `N` ranks; also written -np (default 4 when simulated)")
	flags.StringVarP(&o.Output, "output", "o", "", "call the experiment `NAME.er` (default: the next test.N.er)")
	flags.StringVarP(&o.Directory, "directory", "d", "", "put the experiment in `DIR`")
	flags.VarP(value[time.Duration]{&o.Interval, parseInterval}, "profile", "p",
		"clock profiling `RATE`: on (10 ms, default), off, lo, hi, or ms")
	flags.VarP(value[bool]{&o.MPI, parseSwitch}, "mpi", "m", "MPI tracing, `on|off` (default on)")
	flags.BoolVar(&o.Inside, "inside", false, "also record the messages inside collectives")
	flags.Var(value[[]string]{&o.PvarNames, parsePvarNames}, "pvars", "also sample MPI_T performance variables: all, or those in `NAME,...`")
	flags.Lookup("pvars").NoOptDefVal = allPvars
	flags.Var(value[time.Duration]{&o.PvarInterval, parsePvarInterval}, "pvar-interval",
		"sample them at most once per `TIME` (default 10ms; 0 for every call)")
	flags.VarP(value[handoff.Toggle]{&o.Toggle, parseToggle}, "toggle", "y", "`SIGNAL[,r]` pauses and resumes recording; without r, start paused")
	flags.VarP(value[handoff.Window]{&o.Window, parseWindow}, "time", "t", "record only `[START-]END`, in seconds, or minutes with m")
	flags.VarP(value[int64]{&o.Limit, parseLimit}, "limit", "L", "stop recording at `MB` megabytes (default unlimited)")
	flags.StringArrayVarP(&o.Notes, "comment", "C", nil, "keep `TEXT` in the experiment; may be repeated")
	flags.StringVarP(&o.Group, "group", "g", "", "add the experiment to the group `NAME.erg`")
	flags.VarP(value[bool]{&o.mpiNamed, parseMPIName}, "mpi-version", "M", "the target launches an MPI of this `NAME`, such as OMPT; optional")
	flags.BoolVar(&o.Summary, "summary", false, "print a summary of the run after it, on standard error")
	flags.BoolVarP(&o.DryRun, "dry-run", "n", false, "say what would be run, and stop")
	flags.Var(value[time.Duration]{&o.Latency, parseLatency}, "latency", "simulated network's latency, a `TIME` (default 1us)")
	flags.Var(value[float64]{&o.Bandwidth, notation.ParseBandwidth}, "bandwidth", "simulated network's bandwidth, a `RATE` (default 10GB/s)")
	flags.Var(value[string]{&o.Bcast, oneOf(handoff.BcastBinomial, handoff.BcastLinear)}, "bcast",
		"simulated broadcast's algorithm, a `NAME`: binomial (default) or linear")
	flags.Var(value[string]{&o.Allreduce, oneOf(handoff.AllreduceDoubling, handoff.AllreduceRing)}, "allreduce",
		"simulated allreduce's algorithm, a `NAME`: doubling (default) or ring")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "say what is run, and how")
	flags.BoolVarP(&o.version, "version", "V", false, "print the version and stop")
	flags.Var(value[string]{&o.shell, oneOf(suggestions["completion"]...)}, "completion",
		"print the completion script for a `SHELL`: bash, zsh or fish")
	flags.BoolVar(&o.manual, "man", false, "print the manual page, in roff, and stop")
	flags.BoolP("help", "h", false, "print this help and stop")
	flags.StringVar(&o.wrappersFor, "build-wrappers", "", "print the path of the wrappers for an MPI `LIBRARY`")
	flags.Lookup("build-wrappers").Hidden = true
}

// complete takes in the target's command, and checks what no single flag can.
func (o *options) complete(flags *pflag.FlagSet, command []string) error {
	o.Command = command
	// Sun's spelling has -- between the launcher's options and the program, which MPICH's launcher refuses.
	if dashes := slices.Index(command, "--"); o.mpiNamed && dashes > 0 {
		o.Command = slices.Concat(command[:dashes], command[dashes+1:])
	}
	o.NetworkGiven = slices.ContainsFunc([]string{"latency", "bandwidth", "bcast", "allreduce"}, flags.Changed)
	o.Pvars = flags.Changed("pvars")
	if o.Pvars && !flags.Changed("pvar-interval") {
		o.PvarInterval, o.PvarDefault = handoff.DefaultPvarInterval, true
	}
	switch {
	case len(command) == 0:
		return errors.New("no target to run, as in: collect -- mpirun -np 4 ./app")
	case o.Interval == 0 && !o.MPI:
		return errors.New("-p off and -m off leave nothing to record")
	case !o.MPI && (o.Inside || o.Pvars):
		return errors.New("--inside and --pvars record at MPI calls, so they cannot go with -m off")
	case !o.Pvars && flags.Changed("pvar-interval"):
		return errors.New("--pvar-interval needs --pvars")
	case flags.Changed("output") && o.Output == "":
		return errors.New("-o needs a name that ends in .er")
	}
	return nil
}

// doubleDashes rewrites long options with one dash, such as -np, as pflag wants them. It stops at the target.
func doubleDashes(flags *pflag.FlagSet, arguments []string) ([]string, error) {
	arguments = slices.Clone(arguments)
	for i := 0; i < len(arguments) && len(arguments[i]) > 1 && arguments[i][0] == '-' && arguments[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(arguments[i], "-"), "=")
		flag := flags.Lookup(name)
		if flag != nil {
			arguments[i] = "--" + strings.TrimLeft(arguments[i], "-")
		} else if name != "" {
			flag, hasValue = flags.ShorthandLookup(name[:1]), hasValue || len(name) > 1
		}
		// A lone -h asks for help. With a counter and a target after it, it is Sun's.
		if lackedOptions[arguments[i]] != "" && (flag == nil || i+2 < len(arguments)) {
			return nil, lacked(arguments[i])
		}
		if flag == nil {
			return nil, fmt.Errorf("unknown option %s", arguments[i])
		}
		if flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return arguments, nil
}
