package timeline

import (
	"strings"
	"sync"

	"github.com/waitall/waitall/internal/format/mpispec"
)

// A kind is what a thread is doing. The page's kinds.js lists them in the same order.
type kind uint8

const (
	computing kind = iota
	sending
	receiving
	completing
	collective
	accessing
	other
	stalled
	// Samples tell of these, outside MPI.
	blocked
	descheduled
	waitingInOpenMP

	// kindCount counts the kinds that calls tell apart.
	kindCount    = blocked
	sampledKinds = waitingInOpenMP + 1 - blocked
)

var classes = sync.OnceValue(func() map[string]mpispec.Class {
	byName := map[string]mpispec.Class{}
	for _, function := range mpispec.Functions() {
		byName[function.Name] = function.Class
	}
	return byName
})

func kindOf(function string) kind {
	switch classes()[function] {
	case mpispec.PointToPoint:
		switch name := strings.ToLower(function); {
		case strings.Contains(name, "send"), strings.Contains(name, "pready"):
			return sending
		case strings.Contains(name, "recv"):
			return receiving
		}
		return other
	case mpispec.Probe:
		return receiving
	case mpispec.Completion:
		return completing
	case mpispec.Collective:
		return collective
	case mpispec.OneSided, mpispec.File:
		return accessing
	default:
		return other
	}
}
