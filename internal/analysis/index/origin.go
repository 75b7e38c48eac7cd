package index

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A stamp changes whenever its file is written or replaced, and also when it is copied.
type stamp struct {
	Size, Inode uint64
	// Changed is the file's status-change time in nanoseconds, which no program can set back.
	Changed int64
}

func stampOf(path string) (stamp, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return stamp{}, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp{uint64(info.Size), info.Ino, info.Ctim.Nano()}, nil
}

func digestOf(path string) (digest [sha256.Size]byte, err error) {
	file, info, err := openRegular(path)
	if err != nil {
		return digest, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	hash := sha256.New()
	_, err = io.CopyN(hash, file, info.Size())
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// openRegular refuses pipes and devices, on which reading could hang.
func openRegular(path string) (*os.File, os.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	return file, info, err
}
