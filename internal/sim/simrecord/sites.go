package simrecord

import (
	"runtime"
	"strings"
	"unsafe"

	"github.com/waitall/waitall/internal/format/wire"
)

// maxDepth is the most frames that a call's stack keeps.
const maxDepth = 512

// sites interns the places that MPI functions are called from. The return addresses on a goroutine's
// stack determine its frames, so a quick walk of them serves as the key, and the runtime's exact but
// slow unwinder runs once a site. One rank runs at a time, so there is no lock.
type sites struct {
	log       *wire.Log
	stacks    *stacks
	known     map[siteKey]uint32
	addresses [2 * maxDepth]uintptr // more than maxDepth, since wrappers have addresses and are no frames
}

type siteKey struct{ function, addresses string }

func newSites(log *wire.Log, stacks *stacks) *sites {
	return &sites{log: log, stacks: stacks, known: map[siteKey]uint32{}}
}

// here returns the site of a function called from the current stack.
func (s *sites) here(function string) uint32 {
	size := returnAddresses(s.addresses[:]) * int(unsafe.Sizeof(s.addresses[0]))
	addresses := unsafe.String((*byte)(unsafe.Pointer(&s.addresses)), size)
	if site, ok := s.known[siteKey{function, addresses}]; ok {
		return site
	}
	pcs := make([]uintptr, maxDepth)
	site := s.log.Site(s.stacks.define(pcs[:runtime.Callers(1, pcs)]), function)
	s.known[siteKey{function, strings.Clone(addresses)}] = site
	return site
}
