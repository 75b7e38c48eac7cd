package wire

import (
	"encoding/binary"
	"sync/atomic"
)

// maxFixedRecord bounds a record that has no string or list: a kind and five fields.
const maxFixedRecord = 6 * binary.MaxVarintLen64

// Stream writes one lane of one thread. Times are absolute ticks, and never go back within a
// stream: an earlier one is moved up to the stream's clock. Writing a record allocates nothing.
type Stream struct {
	log            *Log
	lane           Lane
	rank           int32
	thread         uint32
	chunk          chunk
	written        int // bytes of records in the chunk, published or not
	pendingPolls   int // runs in the chunk's header
	clock, request uint64
}

// Enter notes that the thread is inside a call, until Call or Poll. If the process dies
// there, readers can name the call.
func (s *Stream) Enter(site uint32, start uint64, comm uint32, peer, tag int32) {
	if !s.room(0) {
		return
	}
	h := s.chunk.header
	h.CallStart, h.CallSite, h.CallComm, h.CallPeer, h.CallTag = start, site, comm, peer, tag
	atomic.StoreUint32(&h.CallAt, h.Used+1)
}

// Call ends a call, and publishes it with the operations written since the last one.
func (s *Stream) Call(site uint32, start, end uint64) {
	start = max(start, s.clock)
	end = max(end, start)
	s.put(KindCall+Kind(site), start-s.clock, end-start)
	s.clock = end
	s.publish()
}

// Part is Call for a stretch of a call, which one of its callbacks ends.
func (s *Stream) Part(site uint32, start, end uint64) {
	start = max(start, s.clock)
	end = max(end, start)
	s.put(KindPart, uint64(site), start-s.clock, end-start)
	s.clock = end
	s.publish()
}

// Since returns a time as records hold it.
func (s *Stream) Since(time uint64) uint64 { return max(time, s.clock) - s.clock }

// Copy writes an operation as another stream had it.
func (s *Stream) Copy(kind Kind, fields []uint64) {
	if s.put(kind, fields...); kind == KindStartSend || kind == KindPost || kind == KindMatch || kind == KindStartCollective {
		s.newRequest()
	}
}

// Poll ends a call that polled without success, folding it into the run of its site.
func (s *Stream) Poll(site uint32, start, end uint64) {
	if !s.room(0) {
		return
	}
	start = max(start, s.clock)
	end = max(end, start)
	h := s.chunk.header
	h.CallAt = 0
	for i := range s.pendingPolls {
		if run := &h.Polls[i]; run.Site == uint64(site) {
			run.Last = max(run.Last, end)
			run.Busy += end - start
			run.Count++
			return
		}
	}
	if s.pendingPolls == PollRuns {
		if !s.putPolls() {
			return
		}
		s.publish()
		h = s.chunk.header
	}
	h.Polls[s.pendingPolls] = PollRun{Site: uint64(site), Count: 1, First: start, Last: end, Busy: end - start}
	s.pendingPolls++
	atomic.StoreUint32(&h.PollsCount, uint32(s.pendingPolls))
	atomic.StoreUint32(&h.PollsAt, h.Used+1)
}

// Polls writes a whole run of polls at once. It must not start before the last call ended.
func (s *Stream) Polls(run PollRun) {
	s.put(KindPolls, run.Site, s.Since(run.First), run.Last-run.First, run.Count, run.Busy)
	s.publish()
}

// Sample writes a clock sample: with the site of the MPI call that it interrupted, or with a frame.
func (s *Stream) Sample(time, cpuNanoseconds uint64, site, frame uint32) {
	time = max(time, s.clock)
	s.put(KindSample, time-s.clock, cpuNanoseconds, uint64(site), uint64(frame))
	s.clock = time
	s.publish()
}

// OffCPU adds time without a core to the next sample. awaited is the thread whose end this one slept for, or 0.
func (s *Stream) OffCPU(sleepNanoseconds, waitNanoseconds uint64, awaited uint32) {
	s.put(KindOffCPU, sleepNanoseconds, waitNanoseconds, uint64(awaited))
}

// What a Team record says that its thread does.
const (
	TeamWorks = iota
	TeamWaits
	TeamWaitsForLock
)

// Team says of the next sample whether its thread waits in the OpenMP runtime, and how many of its team wait and work.
func (s *Stream) Team(leader uint32, waits uint64, waiting, working uint32) {
	s.put(KindTeam, uint64(leader), waits, uint64(waiting), uint64(working))
}

// put writes a record, unpublished, after any runs of polls that came before it.
func (s *Stream) put(kind Kind, fields ...uint64) {
	if (s.pendingPolls == 0 || s.putPolls()) && s.room(maxFixedRecord) {
		s.encode(kind, fields...)
	}
}

func (s *Stream) putPolls() bool {
	if !s.room(PollRuns * maxFixedRecord) {
		return false
	}
	for _, run := range s.chunk.header.Polls[:s.pendingPolls] {
		s.encode(KindPolls, run.Site, run.First-s.clock, run.Last-run.First, run.Count, run.Busy)
	}
	s.pendingPolls = 0
	return true
}

func (s *Stream) encode(kind Kind, fields ...uint64) {
	records := binary.AppendUvarint(s.chunk.records[:s.written], uint64(kind))
	for _, field := range fields {
		records = binary.AppendUvarint(records, field)
	}
	s.written = len(records)
}

func (s *Stream) publish() {
	if !s.log.Stopped() {
		atomic.StoreUint32(&s.chunk.header.Used, uint32(s.written))
	}
}

// room reports whether recording goes on, with more than size bytes free in the chunk.
func (s *Stream) room(size int) bool {
	return !s.log.Stopped() && (s.written+size < len(s.chunk.records) || s.nextChunk(size))
}

func (s *Stream) nextChunk(need int) bool {
	old := s.chunk
	size := min(max(2*len(old.bytes), firstChunkSize), fullChunkSize)
	for size <= ChunkHeaderSize+need {
		size *= 2
	}
	next, ok := s.log.carve(size, s.clock)
	if !ok {
		return false
	}
	h := ChunkHeader{Lane: s.lane, Rank: s.rank, Thread: s.thread}
	if old.header != nil {
		h = *old.header
		h.Magic, h.Used, h.CallAt, h.PollsAt = 0, 0, 0, 0
		h.Sequence++
		if old.header.CallAt == old.header.Used+1 {
			h.CallAt = 1
		}
		if s.pendingPolls > 0 {
			h.PollsAt = 1
		}
		s.publish()
	}
	h.Size, h.Time, h.Request = uint32(size), s.clock, s.request
	*next.header = h
	atomic.StoreUint32(&next.header.Magic, ChunkMagic)
	s.chunk, s.written = next, 0

	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.release(old, s.clock)
	return true
}
