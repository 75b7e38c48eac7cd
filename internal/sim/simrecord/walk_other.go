//go:build !amd64 && !arm64

package simrecord

import "runtime"

// returnAddresses stores the calling goroutine's stack, and returns its depth.
func returnAddresses(into []uintptr) int { return runtime.Callers(1, into) }
