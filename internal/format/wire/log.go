package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
)

// ErrLimit is what Close returns when recording stopped at Options.Limit.
var ErrLimit = errors.New("the size limit was reached")

// Options adjust how a log is written.
type Options struct {
	// Limit is the most bytes that the log may take. Zero is no limit.
	Limit int64
	// Unmapped writes each chunk when it is full, as happens where files cannot be mapped.
	Unmapped bool
}

// Log writes one log. Its methods may be called concurrently; those of one Stream may not.
// After an error or at the size limit every method does nothing, and Close tells why.
type Log struct {
	file    *os.File
	options Options
	stopped atomic.Bool
	chunks  atomic.Uint64 // begun so far

	mu      sync.Mutex // guards the fields down to err
	streams []*Stream
	window  *window
	end     int64 // of the last chunk
	err     error

	defining                                 sync.Mutex // guards the rest
	definitions                              *Stream
	objects, frames, sites, comms, variables uint32
}

// Create starts a log at path, which must not exist.
func Create(path string, options Options) (*Log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(encodeHeader(LogHeader{})); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	log := &Log{file: file, options: options, end: LogHeaderSize}
	log.definitions = log.Stream(LaneDefinitions, OwnRank, 0)
	return log, nil
}

func encodeHeader(header LogHeader) []byte {
	header.Magic, header.Version = [8]byte([]byte(LogMagic)), Version
	encoded := make([]byte, LogHeaderSize)
	_, _ = binary.Encode(encoded, binary.LittleEndian, header) // It fits.
	return encoded
}

// Stream starts a lane of a thread, numbered from 1. It takes no space until it is written to.
func (l *Log) Stream(lane Lane, rank int32, thread uint32) *Stream {
	stream := &Stream{log: l, lane: lane, rank: rank, thread: thread, request: 1}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.streams = append(l.streams, stream)
	return stream
}

// Stopped reports whether recording has ended.
func (l *Log) Stopped() bool { return l.stopped.Load() }

// stop ends recording for every stream and marks the header. The caller holds l.mu.
func (l *Log) stop(cause error, time uint64) {
	l.stopped.Store(true)
	if l.err != nil {
		return
	}
	header := LogHeader{Stop: StopWrite, StopTime: time}
	if errors.Is(cause, ErrLimit) {
		header.Stop = StopLimit
	} else if errno, ok := errors.AsType[syscall.Errno](cause); ok {
		header.StopErrno = uint32(errno)
	}
	_, err := l.file.WriteAt(encodeHeader(header), 0)
	l.err = fmt.Errorf("recording to %s stopped: %w", l.file.Name(), errors.Join(cause, err))
}

// Close ends the log and returns the reason if recording stopped early. No stream may be in
// use meanwhile. Calls that were entered and not ended stay on record as unfinished.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped.Store(true)
	for _, stream := range l.streams {
		l.release(stream.chunk, stream.clock)
		stream.chunk = chunk{}
	}
	l.leaveWindow()
	return errors.Join(l.err, l.file.Truncate(l.end), l.file.Close())
}
