package launch

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/procinfo"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/record/handoff"
)

// conclude records how the run ended, seals the logs that are final, and tells the user of the experiment.
func conclude(path string, p plan, end ending, summary bool, log *zap.SugaredLogger) {
	// Untouched, this takes no memory. It spares a small run the collections of a small heap, a seventh of its sealing.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	var warnings []string
	err := experiment.Finish(path, experiment.End{Time: time.Now(), ExitStatus: end.status, Signal: unix.SignalName(end.signal)})
	if err == nil {
		warnings, err = experiment.SealShare(path, experiment.Share{Of: 1})
	}
	for _, warning := range warnings {
		log.Warn(warning)
	}
	if err != nil {
		// The logs still read, and a job script must not fail for our sake.
		log.Warnf("%s is left unsealed, until erprint -index seals it: %v", path, withFileLimit(err))
		return
	}
	if e, err := experiment.Open(path); err == nil {
		explainMissingRanks(e, p, log)
		if !end.open && !mayGainLogs(e) {
			_ = os.Remove(handoff.Marker(path, e.Manifest.ID)) // it is harmless where it stays
		}
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if summary && !end.open { // A latecomer would print a second.
		printSummary(path, log)
	}
	log.Infof("recorded %s; read it with: erprint %s", path, words.Shell(path))
}

// mayGainLogs reports whether a process of the run, such as a daemon, may have outlived the target.
func mayGainLogs(e *experiment.Experiment) bool {
	host, _ := os.Hostname()
	setting := fmt.Sprintf(",id=%d", e.Manifest.ID)
	return !e.Sealed ||
		slices.ContainsFunc(slices.Concat(e.Processes, e.Others), func(p *experiment.Process) bool { return p.Host != host }) ||
		slices.ContainsFunc(procinfo.All(), func(pid int) bool { return strings.Contains(procinfo.File(pid, "environ"), setting) })
}

// explainMissingRanks says what was kept of a run in which no rank was recorded.
func explainMissingRanks(e *experiment.Experiment, p plan, log *zap.SugaredLogger) {
	if e.UsedMPI || p.simulated {
		return
	}
	kept := "the experiment holds a clock profile only"
	if len(e.Processes) == 0 || e.Manifest.Settings.Interval == 0 {
		kept = "the experiment holds no calls and no clock samples"
	}
	stopped := slices.IndexFunc(e.Processes, func(p *experiment.Process) bool { return p.Stopped != "" })
	limit, limited := fileLimit()
	switch {
	case stopped >= 0:
		log.Warn(withFileLimit(fmt.Errorf("no MPI rank was recorded before recording stopped (%s)", e.Processes[stopped].Stopped)))
	case len(e.Damage()) > 0 || limited && limit < uint64(2*os.Getpagesize()): // a log's header and its first chunk
		log.Warn(withFileLimit(errUnwritten))
	case slices.ContainsFunc(e.Processes, func(p *experiment.Process) bool { return endsInInit(e, p) }):
		log.Warn(withFileLimit(errInInit))
	case p.launches || p.rank != nil:
		log.Warnf("no MPI rank was recorded: either none called MPI_Init, or the collector did not reach them "+
			"(a statically linked program, a replaced LD_PRELOAD, a host that cannot see %s); %s", e.Path, kept)
	default:
		log.Infof("no process was seen to initialise MPI; %s", kept)
	}
}

var (
	errUnwritten = errors.New("no MPI rank was recorded, since logs could not be written")
	errInInit    = errors.New("no MPI rank was recorded, since none returned from MPI_Init; erprint -status shows who was in it")
)

func endsInInit(e *experiment.Experiment, p *experiment.Process) bool {
	return slices.ContainsFunc(p.Streams, func(s *experiment.Stream) bool {
		return s.Unfinished != nil && slices.Contains([]string{"MPI_Init", "MPI_Init_thread", "MPI_Session_init"}, e.Leaf(s.Unfinished.Stack)[0].Function)
	})
}

func fileLimit() (bytes uint64, limited bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit)
	return limit.Cur, err == nil && limit.Cur != unix.RLIM_INFINITY
}

// withFileLimit adds the limit on a file's size, if there is one, to a failure to write.
func withFileLimit(err error) error {
	if limit, limited := fileLimit(); limited {
		return fmt.Errorf("%w; ulimit -f limits a file's size to %d bytes", err, limit)
	}
	return err
}
