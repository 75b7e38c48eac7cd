//go:build !linux

package wire

import "os"

// reserve claims disk space, so that a full disk is an error here and not a SIGBUS later.
func reserve(file *os.File, offset, size int64) error {
	_, err := file.WriteAt(make([]byte, size), offset)
	return err
}
