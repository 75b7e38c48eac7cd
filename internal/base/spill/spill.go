// Package spill holds what may outgrow memory.
package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// inMemory is how many bytes a Store holds before it writes them out.
const inMemory = 1 << 20

// Store is bytes that are appended, and then read in any order. What does not fit in memory goes to a
// file in TMPDIR. That has no name, so it vanishes however the program ends. The zero Store is empty.
type Store struct {
	file    *os.File
	written int64
	tail    []byte
	err     error
}

// Error is a failure of the temporary file.
type Error struct {
	Folder string
	Err    error
}

func (e *Error) Error() string {
	return fmt.Sprintf("cannot keep temporary data in %s: %v; set TMPDIR to a folder with room", e.Folder, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func failure(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err // The file's name would only mislead.
	}
	return &Error{os.TempDir(), err}
}

// Append adds data and returns its offset. After a failure it does nothing, and Err tells why.
func (s *Store) Append(data []byte) (offset int64) {
	if len(s.tail)+len(data) > inMemory && s.err == nil {
		if err := s.flush(); err != nil {
			s.err = failure(err)
		}
	}
	offset = s.written + int64(len(s.tail))
	if s.err == nil {
		s.tail = append(s.tail, data...)
	}
	return offset
}

func (s *Store) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "waitall-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.tail)
	s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	return err
}

// Err returns the failure of an Append, if any.
func (s *Store) Err() error { return s.err }

// Read fills a buffer with bytes of one Append. Reads may be concurrent with each other.
func (s *Store) Read(buffer []byte, offset int64) error {
	if s.err != nil {
		return s.err
	}
	if offset >= s.written {
		copy(buffer, s.tail[offset-s.written:])
	} else if _, err := s.file.ReadAt(buffer, offset); err != nil {
		return failure(err)
	}
	return nil
}

// Close frees the store's space.
func (s *Store) Close() {
	if s.file != nil {
		_ = s.file.Close() // Its contents are of no more use.
	}
	*s = Store{}
}
