//go:build !linux

package simrecord

import "time"

func entryPoint() uintptr { return 0 }

func kernelTick() time.Duration { return 0 }

func processCPUTime() time.Duration { return 0 }
