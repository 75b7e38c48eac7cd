package simrecord

import (
	"time"
	"unsafe"

	"github.com/waitall/waitall/internal/format/wire"
)

// The Go runtime keeps these three open to other packages (go.dev/issue/67401). Unlike runtime/pprof,
// they give each sample's time, and give it while the program runs.

//go:linkname readProfile runtime/pprof.readProfile
func readProfile() (records []uint64, labels []unsafe.Pointer, end bool)

//go:linkname setProfileLabel runtime/pprof.runtime_setProfLabel
func setProfileLabel(label unsafe.Pointer)

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// stretch is a rank's computing from one call to the next. It is the profiler label of the rank's
// goroutine meanwhile, and of the goroutines that it starts.
type stretch struct {
	// asLabels makes a stretch read as an empty set of labels to runtime/pprof. Its address
	// tells a stretch from labels that the program set.
	asLabels []byte
	samples  *wire.Stream
	start    time.Duration // virtual
	realTime int64         // of the start; 0 if real time does not move the clock
}

var stretchMark [1]byte

func labelGoroutine(samples *wire.Stream, start time.Duration, declared bool) {
	label := &stretch{asLabels: stretchMark[:0], samples: samples, start: start}
	if !declared {
		label.realTime = nanotime()
	}
	setProfileLabel(unsafe.Pointer(label))
}

// stretchOf returns the stretch that a sample's label is, or nil.
func stretchOf(label unsafe.Pointer) *stretch {
	if label == nil || *(**byte)(label) != &stretchMark[0] {
		return nil
	}
	return (*stretch)(label)
}

// virtualTime places a real time within the stretch on its rank's clock.
func (s *stretch) virtualTime(realTime int64) time.Duration {
	if s.realTime == 0 {
		return s.start
	}
	return s.start + time.Duration(max(realTime-s.realTime, 0))
}
