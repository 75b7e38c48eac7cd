package launch

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/waitall/waitall/internal/base/procinfo"
)

// passToggle delivers the signal of -y once to each recording process. All launchers pass on USR1, to other
// hosts too. Some die of other signals, and a script passes on none, so those go to the processes directly.
func passToggle(p plan, target *os.Process, signal syscall.Signal) {
	if p.rank != nil && p.rank.Slurm {
		return
	}
	if p.launches && signal == syscall.SIGUSR1 && !isScript(p.path) { // Intel's mpirun is a script
		_ = target.Signal(signal) // fails only if the target has just ended
		return
	}
	for _, pid := range family(target.Pid) {
		if takesToggle(pid, signal) {
			_ = syscall.Kill(pid, signal) // likewise
		}
	}
}

// launcherProcess matches the programs that launchers consist of. They would repeat a signal, or die of it.
var launcherProcess = regexp.MustCompile(`^(mpirun|mpiexec|orte(run|d)|prte(run|d)?|hydra_\w+|srun|aprun|jsrun|ssh)($|\.)`)

// takesToggle reports whether a process has the collector in it, and is ready for the signal.
func takesToggle(pid int, signal syscall.Signal) bool {
	caught, _ := strconv.ParseUint(procinfo.Status(pid, "SigCgt"), 16, 64)
	return caught>>(signal-1)&1 == 1 && !launcherProcess.MatchString(procinfo.Status(pid, "Name")) &&
		strings.Contains(procinfo.File(pid, "maps"), preloadName)
}

// family returns a process and its descendants.
func family(pid int) []int {
	children := map[int][]int{}
	for _, child := range procinfo.All() {
		parent := procinfo.Parent(child)
		children[parent] = append(children[parent], child)
	}
	members := []int{pid}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
		delete(children, members[i])
	}
	return members
}
