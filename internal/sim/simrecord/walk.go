//go:build amd64 || arm64

package simrecord

// returnAddresses follows the frame pointers of the calling goroutine, and returns how many addresses it
// stored. It is assembly so that the stack cannot move under it.
//
//go:noescape
func returnAddresses(into []uintptr) int
