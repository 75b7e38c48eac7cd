package wire

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve claims disk space, so that a full disk is an error here and not a SIGBUS later.
func reserve(file *os.File, offset, size int64) error {
	for {
		if err := unix.Fallocate(int(file.Fd()), 0, offset, size); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
