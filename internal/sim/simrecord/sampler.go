package simrecord

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/waitall/waitall/internal/format/wire"
)

// flushPeriod bounds the samples that a killed job loses. The runtime hands them over only when its
// buffer is half full or the profile ends, so the sampler takes a series of short profiles.
const flushPeriod = time.Second

// sampler turns the Go runtime's CPU profile into the ranks' samples. Those with no label are of the
// simulator or the garbage collector, whose work is on no rank's clock, and are dropped.
type sampler struct {
	stacks   *stacks
	hertz    int
	began    time.Duration // the process's CPU time when the current profile did
	quit     chan struct{}
	stopped  chan struct{}
	warnLost func()
	declared backlog
}

// startSampler returns nil, and leaves a note, if the program may want the profiler for itself.
func startSampler(log *wire.Log, stacks *stacks, interval time.Duration) *sampler {
	// A process has one profiler, and there is no telling when a program will ask for it.
	if linksFunction("runtime/pprof.StartCPUProfile") {
		log.SamplesLost("no clock samples were taken, since the program includes pprof.StartCPUProfile, and keeps Go's CPU profiler")
		return nil
	}
	// A timer that is faster than the kernel's tick skips samples, and would understate CPU time.
	hertz := max(int(time.Second/max(interval, kernelTick())), 1)
	s := &sampler{stacks: stacks, hertz: hertz, quit: make(chan struct{}), stopped: make(chan struct{})}
	s.warnLost = sync.OnceFunc(func() {
		log.SamplesLost("some clock samples name no rank, since the program set profiler labels")
	})
	s.beginProfile()
	go s.run()
	return s
}

func (s *sampler) run() {
	defer close(s.stopped)
	for {
		select {
		case <-s.quit:
			s.write(s.endProfile(), s.declared.take())
			return
		case <-time.After(flushPeriod):
			samples, declared := s.endProfile(), s.declared.take()
			s.beginProfile() // before the slow part, to leave no gap
			s.write(samples, declared)
		}
	}
}

func (s *sampler) stop() {
	close(s.quit)
	<-s.stopped
}

type sample struct {
	stretch  *stretch
	realTime int64
	weight   time.Duration
	pcs      []uintptr
}

func (s *sampler) beginProfile() {
	runtime.SetCPUProfileRate(s.hertz)
	s.began = processCPUTime()
}

// endProfile stops the profiler, and copies the ranks' samples out of it.
func (s *sampler) endProfile() (samples []sample) {
	used, taken := processCPUTime()-s.began, 0
	runtime.SetCPUProfileRate(0)
	for end := false; !end; {
		var records []uint64
		var labels []unsafe.Pointer
		records, labels, end = readProfile()
		for _, label := range labels {
			// A record is its length, a time, a count and the stack.
			record := records[:records[0]]
			records = records[len(record):]
			if len(record) > 3 { // The first has no stack, and gives the rate.
				taken += int(record[2])
			}
			if stretch := stretchOf(label); stretch != nil {
				pcs := make([]uintptr, len(record)-3)
				for i := range pcs {
					pcs[i] = uintptr(record[3+i])
				}
				samples = append(samples, sample{stretch: stretch, realTime: int64(record[1]), pcs: pcs})
			} else if label != nil {
				s.warnLost()
			}
		}
	}
	weight := sampleWeight(time.Second/time.Duration(s.hertz), used, taken)
	for i := range samples {
		samples[i].weight = weight
	}
	return samples
}

// sampleWeight returns the CPU time that each sample of a profile stands for. On a busy host a timer can
// expire several times for one signal, so the samples taken, with or without a rank, share the CPU time
// that the process used. A shortfall that the threads' unfinished periods explain is no loss.
func sampleWeight(period, used time.Duration, taken int) time.Duration {
	const unfinished = 2
	if taken == 0 || used <= period*time.Duration(taken+unfinished) {
		return period
	}
	return used / time.Duration(taken)
}

func (s *sampler) write(samples []sample, placed []placedSample) {
	for _, sample := range samples {
		if frame := s.stacks.define(sample.pcs); frame != 0 {
			at := sample.stretch.virtualTime(sample.realTime)
			placed = append(placed, placedSample{sample.stretch.samples, at, uint64(sample.weight), frame})
		}
	}
	writeInOrder(placed)
}
