package simrecord

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/waitall/waitall/internal/format/wire"
)

// Declare leaves one sample that weighs the whole of the declared computing, in its middle.
func (r *rankRecorder) Declare(start, length time.Duration) {
	if r.samples == nil || length == 0 {
		return
	}
	sample := placedSample{r.samples, start + length/2, uint64(length), r.job.declarers.here(r.job.stacks)}
	if sampler := r.job.sampler; sampler != nil {
		sampler.declared.add(sample)
	} else {
		sample.write()
	}
}

// declarers interns the stacks that declare computing, in the way of sites.
type declarers struct {
	known     map[string]uint32
	addresses [2 * maxDepth]uintptr
}

// here returns the frame of the current stack.
func (d *declarers) here(stacks *stacks) uint32 {
	size := returnAddresses(d.addresses[:]) * int(unsafe.Sizeof(d.addresses[0]))
	addresses := unsafe.Slice((*byte)(unsafe.Pointer(&d.addresses)), size)
	frame, ok := d.known[string(addresses)]
	if !ok {
		pcs := make([]uintptr, maxDepth)
		frame = stacks.define(pcs[:runtime.Callers(1, pcs)])
		d.known[string(addresses)] = frame
	}
	return frame
}

// placedSample is a sample on its rank's clock, ready for the log.
type placedSample struct {
	stream *wire.Stream
	at     time.Duration
	weight uint64
	frame  uint32
}

func (s placedSample) write() { s.stream.Sample(uint64(s.at), s.weight, 0, s.frame) }

func writeInOrder(samples []placedSample) {
	slices.SortStableFunc(samples, func(a, b placedSample) int { return cmp.Compare(a.at, b.at) })
	for _, sample := range samples {
		sample.write()
	}
}

// backlog holds declared samples until the profiler hands over its own, since a stream's times only rise.
type backlog struct {
	mutex   sync.Mutex
	samples []placedSample
}

func (b *backlog) add(sample placedSample) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.samples = append(b.samples, sample)
}

func (b *backlog) take() []placedSample {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	samples := b.samples
	b.samples = nil
	return samples
}
