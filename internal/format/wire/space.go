package wire

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	firstChunkSize  = 2 << 10
	fullChunkSize   = 64 << 10
	firstWindowSize = 256 << 10
	fullWindowSize  = 4 << 20
)

// A window is a mapped part of the file, from which chunks are carved.
type window struct {
	bytes  []byte
	offset int64
	users  int // its unfinished chunks, and the log while it still carves from it
}

// A chunk is the space that a stream is filling.
type chunk struct {
	header  *ChunkHeader
	records []byte
	bytes   []byte
	offset  int64
	window  *window // nil when bytes is a buffer
}

// carve returns space for a chunk, or stops recording.
func (l *Log) carve(size int, time uint64) (chunk, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	end := l.end + int64(size)
	if l.options.Limit > 0 && end > l.options.Limit {
		l.stop(ErrLimit, time)
		return chunk{}, false
	}
	if !l.options.Unmapped && (l.window == nil || end > l.window.offset+int64(len(l.window.bytes))) {
		l.leaveWindow()
		// If the cause is a full disk, plain writes will meet it too and stop recording.
		l.options.Unmapped = l.mapWindow() != nil
	}
	c := chunk{offset: l.end, window: l.window}
	if c.window == nil {
		c.bytes = make([]byte, size)
	} else {
		c.bytes = c.window.bytes[c.offset-c.window.offset:][:size]
		c.window.users++
	}
	c.header = (*ChunkHeader)(unsafe.Pointer(&c.bytes[0]))
	c.records = c.bytes[ChunkHeaderSize:]
	l.end = end
	l.chunks.Add(1)
	return c, true
}

func (l *Log) mapWindow() error {
	offset := l.end &^ int64(os.Getpagesize()-1)
	size := min(max(offset, firstWindowSize), fullWindowSize)
	if err := reserve(l.file, l.end, offset+size-l.end); err != nil {
		return err
	}
	bytes, err := unix.Mmap(int(l.file.Fd()), offset, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	l.window = &window{bytes: bytes, offset: offset, users: 1}
	return nil
}

func (l *Log) leaveWindow() {
	if l.window != nil {
		l.window.leave()
		l.window = nil
	}
}

func (w *window) leave() {
	if w.users--; w.users == 0 {
		_ = unix.Munmap(w.bytes) // Failure costs only address space.
	}
}

// release gives up a finished chunk. The caller holds l.mu.
func (l *Log) release(c chunk, time uint64) {
	if c.window == nil {
		l.flush(c, time)
		return
	}
	// One slow stream keeps a window mapped, so finished pages are dropped from it. The mapping
	// is shared: nothing is lost, not even by a neighbour that is still using one of the pages.
	// A stream's first, small chunks are not worth the system call, nor the neighbours' page faults.
	if start := int(c.offset - c.window.offset); len(c.bytes) > 2*firstChunkSize {
		_ = unix.Madvise(c.window.bytes[start&^(os.Getpagesize()-1):start+len(c.bytes)], unix.MADV_DONTNEED)
	}
	c.window.leave()
}

// flush writes a buffered chunk to the file. The caller holds l.mu.
func (l *Log) flush(c chunk, time uint64) {
	if c.header == nil {
		return
	}
	if _, err := l.file.WriteAt(c.bytes[:ChunkHeaderSize+c.header.Used], c.offset); err != nil {
		l.stop(err, time)
	}
}
