// Package procinfo tells what the environment and /proc say about processes: their parents, and
// this one's place in a parallel job.
package procinfo

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// All returns the number of every process on this host.
func All() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Parent returns 0 for a process that has no parent, or has ended.
func Parent(pid int) int {
	parent, _ := strconv.Atoi(Status(pid, "PPid"))
	return parent
}

// Status returns a field of /proc/PID/status.
func Status(pid int, name string) string {
	for line := range strings.Lines(File(pid, "status")) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// File returns a file of /proc/PID, or nothing if the process has ended.
func File(pid int, name string) string {
	text, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return string(text)
}
