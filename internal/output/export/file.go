// Package export writes experiments in the formats of other tools.
package export

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// WriteFile replaces path, or what it links to, with what write produces. If that fails, the old
// file stays. Standard output, devices and pipes are written as they are.
func WriteFile(path string, write func(io.Writer) error) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return replace(path, write)
	}
	// The shell may have opened these on a plain file, which has to stay the same file.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
			return write(stream)
		}
	}
	if info.Mode().IsRegular() {
		return replace(path, write)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(write(device), device.Close())
}

func replace(path string, write func(io.Writer) error) (err error) {
	target, err := resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	file, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	if err = write(file); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == file.Name() {
		return cannotWrite(path, err)
	}
	return err
}

// cannotWrite names the user's path, rather than a temporary one.
func cannotWrite(path string, err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// CheckPath refuses a path that an export must not take: a folder, an experiment, a group, or a
// file inside an experiment.
func CheckPath(path string) error { return checkPath(path, "file") }

// CheckFolder is CheckPath for an export of several files. It refuses a file in place of a folder.
func CheckFolder(path string) error {
	if trimmed := strings.TrimRight(path, "/"); trimmed != "" {
		path = trimmed
	}
	return checkPath(path, "folder")
}

func checkPath(path, kind string) error {
	if path == "" {
		return fmt.Errorf("the name of the %s to write is empty", kind)
	}
	if suffix := filepath.Ext(filepath.Clean(path)); suffix == ".er" || suffix == ".erg" || isExperiment(path) {
		return fmt.Errorf("cannot write %s: that names an experiment or a group; give the %s to write first, then the experiment", path, kind)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && kind == "file" {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	} else if err == nil && !info.IsDir() && kind == "folder" {
		return fmt.Errorf("cannot write %s: it is not a folder", path)
	}
	target, err := resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	folder := filepath.Dir(target)
	if filepath.Base(folder) == "logs" {
		folder = filepath.Dir(folder)
	}
	if isExperiment(folder) {
		return fmt.Errorf("cannot write %s: it is inside the experiment %s", path, folder)
	}
	return nil
}

func isExperiment(folder string) bool {
	_, manifestErr := os.Stat(filepath.Join(folder, "manifest.json"))
	_, logsErr := os.Stat(filepath.Join(folder, "logs"))
	return manifestErr == nil && logsErr == nil
}

// resolve follows symbolic links to an absolute path, whose last element need not exist.
func resolve(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		// Split leaves ".." alone, which means something else after a link.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Abs(path)
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many levels of symbolic links")
}
