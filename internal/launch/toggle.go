package launch

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// passToggle delivers the signal of -y once to each recording process. All launchers pass on USR1, to other
// hosts too. Some die of other signals, and a script passes on none, so those go to the processes directly.
func passToggle(p plan, target *os.Process, signal syscall.Signal) {
	if p.rank != nil && p.rank.signalled {
		return
	}
	if p.launches && signal == syscall.SIGUSR1 {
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
	caught, _ := strconv.ParseUint(statusField(pid, "SigCgt"), 16, 64)
	return caught>>(signal-1)&1 == 1 && !launcherProcess.MatchString(statusField(pid, "Name")) &&
		strings.Contains(processFile(pid, "maps"), preloadName)
}

// family returns a process and its descendants.
func family(pid int) []int {
	children := map[int][]int{}
	folders, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, folder := range folders {
		child, _ := strconv.Atoi(filepath.Base(folder))
		parent := parentOf(child)
		children[parent] = append(children[parent], child)
	}
	members := []int{pid}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
		delete(children, members[i])
	}
	return members
}

// parentOf returns 0 for a process that has no parent, or has ended.
func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statusField(pid, "PPid"))
	return parent
}

func statusField(pid int, name string) string {
	for line := range strings.Lines(processFile(pid, "status")) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// processFile returns a file of /proc/PID, or nothing if the process has ended.
func processFile(pid int, name string) string {
	text, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return string(text)
}
