package launch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/record/clocksync"
)

// executeOnHosts is execute, having readied the launch for other hosts if it may reach any.
// What cannot be readied costs a warning, and never the run.
func executeOnHosts(p plan, variables []string, signals <-chan os.Signal, log *zap.SugaredLogger) (ending, error) {
	if p.simulated || !mayReachOtherHosts(p.command, isScript(p.path)) {
		return execute(p, variables, signals)
	}
	given := len(variables)
	if server, err := clocksync.Start(); err != nil {
		log.Warnf("other hosts' clocks will be aligned by the time of day only: %v", err)
	} else {
		defer server.Close()
		variables = append(variables, server.Setting())
	}
	f := newForwarding(p.command, variables)
	f.throughSlurm()
	f.throughOpenMPI5()
	f.throughOpenMPI4()
	p.command, variables = f.command, append(variables, f.settings...)
	for _, variable := range variables[given:] {
		log.Debug("setting ", words.Shell(variable))
	}
	if f.listsPreload && os.Getenv("LD_PRELOAD") == "" {
		// srun would let our variable prevail over its list, which has both the user's library and ours.
		variables = slices.DeleteFunc(variables, func(v string) bool { return strings.HasPrefix(v, "LD_PRELOAD=") })
	}
	return execute(p, variables, signals)
}

var (
	hostOption = regexp.MustCompile(`^--?(H|f|hosts?|(default-)?hostfile|machinefile|rankfile|rf|app|configfile)(=|$)|hostfile|rankfile`)
	// hostVariables give a launcher its hosts: a scheduler's allocation, or a default host file.
	hostVariables = []string{
		"SLURM_JOB_ID", "PBS_NODEFILE", "LSB_JOBID", "PE_HOSTFILE", "COBALT_NODEFILE", "FLUX_URI", "HYDRA_HOST_FILE",
		"OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile",
	}
	shells = []string{"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"}
)

// mayReachOtherHosts is false for a command that plainly runs on this host alone.
func mayReachOtherHosts(command []string, script bool) bool {
	at := launcherIndex(command)
	if at != 0 && (script || slices.Contains(shells, filepath.Base(command[0]))) {
		return true
	}
	allocated := slices.ContainsFunc(hostVariables, func(name string) bool { return os.Getenv(name) != "" })
	if at < 0 {
		return allocated // a driver may call the launcher
	}
	return allocated || !program{name: command[at]}.isMpirun() || slices.ContainsFunc(command[at:], hostOption.MatchString)
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var start [2]byte
	_, _ = file.Read(start[:]) // what cannot be read is no script
	return string(start[:]) == "#!"
}
