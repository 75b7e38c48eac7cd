package simrecord

import (
	"time"

	"golang.org/x/sys/unix"
)

// entryPoint returns the address at which the program's ELF entry was loaded, or 0.
func entryPoint() uintptr {
	const atEntry = 9
	vector, _ := unix.Auxv()
	for _, pair := range vector {
		if pair[0] == atEntry {
			return pair[1]
		}
	}
	return 0
}

// kernelTick returns the period at which the kernel looks at CPU timers, or 0.
func kernelTick() time.Duration {
	var resolution unix.Timespec
	_ = unix.ClockGetres(unix.CLOCK_MONOTONIC_COARSE, &resolution)
	return time.Duration(resolution.Nano())
}

// processCPUTime returns the CPU time of all the process's threads, or 0.
func processCPUTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used)
	return time.Duration(used.Nano())
}
