package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const groupHeader = "#analyzer experiment group"

// joinGroup reads -g, which also gives the stem of the default name.
func (d *destination) joinGroup(group, directory string) error {
	if group == "" {
		return nil
	}
	stem, ok := strings.CutSuffix(filepath.Base(group), ".erg")
	if !ok || stem == "" {
		return Errorf(StatusUsage, "-g %s: a group's name must end in .erg", group)
	}
	if !filepath.IsAbs(group) {
		group = filepath.Join(directory, group)
	}
	d.stem, d.group = stem, group
	text, err := os.ReadFile(group)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(group))
	}
	if err == nil && len(text) > 0 && !strings.Contains(string(text), groupHeader) {
		return fmt.Errorf("%s is not an experiment group, and is left as it is", group)
	}
	return err
}

// addToGroup lists an experiment in the group, if there is one, by its path from the group's directory.
func (d destination) addToGroup(path string) error {
	if d.group == "" {
		return nil
	}
	group, groupErr := absolute(d.group)
	path, pathErr := absolute(path)
	entry, err := filepath.Rel(filepath.Dir(group), path)
	if err := errors.Join(groupErr, pathErr, err); err != nil {
		return err
	}
	file, err := os.OpenFile(group, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // where there are no locks, the header may be written twice
	text, err := os.ReadFile(group)
	if err == nil {
		if len(text) == 0 {
			entry = groupHeader + "\n" + entry
		} else if text[len(text)-1] != '\n' {
			entry = "\n" + entry
		}
		_, err = file.WriteString(entry + "\n")
	}
	return errors.Join(err, file.Close())
}
