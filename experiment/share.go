package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Share is the part of an experiment's logs that falls to one of several workers, who need not
// talk to each other. Logs are dealt out in turn, in order of name.
type Share struct {
	// Number counts from 0, and is less than Of.
	Number, Of int
}

// SealShare is Seal for a share of the logs, and for an experiment that may still be running: it
// leaves alone any log that may still grow, and warns of it.
func SealShare(path string, share Share) (warnings []string, err error) {
	manifest, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	names, own, err := share.list(path)
	if err != nil {
		return nil, err
	}
	final, left := splitByGrowth(own, manifest.End)
	if warnings, err = sealUnsealed(manifest, final); err != nil {
		return warnings, fmt.Errorf("sealing %s: %w", path, err)
	}
	removeLeftovers(filepath.Join(path, logsFolder))
	warnings = append(warnings, left...)
	// Until the end is recorded, the manifest is collect's to write.
	if share.Number != 0 || manifest.End == nil {
		return warnings, nil
	}
	return warnings, listInManifest(path, manifest.ID, names)
}

// sealUnsealed seals the logs that still have a raw form, and allows for a rival who seals them too.
func sealUnsealed(manifest Manifest, paths []string) (warnings []string, err error) {
	for before := -1; ; {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			_, err := os.Lstat(rawPath(path))
			return errors.Is(err, fs.ErrNotExist)
		})
		if len(paths) == before {
			return warnings, err
		}
		var more []string
		more, err = sealLogs(manifest, slices.Clone(paths))
		if warnings = append(warnings, more...); !errors.Is(err, fs.ErrNotExist) {
			return distinct(warnings), err
		}
		before = len(paths)
	}
}

// OpenShare is Open for the sealed logs of a share, and reads no others. The result is good for
// each process's own events, but not for relating processes: jobs lack ranks, and clocks are not
// aligned as in the whole. Its Warnings name only the logs that cannot be read.
func OpenShare(path string, share Share) (*Experiment, error) {
	manifest, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	_, own, err := share.list(path)
	if err != nil {
		return nil, err
	}
	e := &Experiment{Path: path, Manifest: manifest, Sealed: true, damage: map[string]error{}}
	var logs []*logFile
	var unreadable []string
	for _, l := range readLogs(slices.DeleteFunc(own, isRaw)) {
		if l.unreadable != nil {
			unreadable = append(unreadable, l.unreadable.Error())
			continue
		}
		l.stored *= int64(share.Of) // The limits on ranks and groups go by the size of the whole.
		logs = append(logs, l)
		e.UsedMPI = e.UsedMPI || l.rank != nil
	}
	e.addProcesses(logs)
	e.Warnings = unreadable
	return e, nil
}

// list returns the names of all logs, and the paths of the share's.
func (s Share) list(path string) (names, own []string, err error) {
	if s.Number < 0 || s.Number >= s.Of {
		return nil, nil, fmt.Errorf("there is no share %d of %d", s.Number, s.Of)
	}
	// A listing can miss both forms of a log that another worker seals meanwhile, which would
	// shift the shares. That happens once to a log, so two listings miss none.
	paths := map[string]string{}
	for range 2 {
		listed, err := listLogs(path)
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(paths, listed)
	}
	names = slices.Sorted(maps.Keys(paths))
	for i := s.Number; i < len(names); i += s.Of {
		own = append(own, paths[names[i]])
	}
	return names, own, nil
}

func isRaw(path string) bool { return strings.HasSuffix(path, rawSuffix) }

// Stacks returns the stacks that the process's events can have, in an order that depends on its log
// alone. A StackID changes with the other logs, but a place in this list does not. The first is the
// empty stack, and a stack may appear more than once.
func (p *Process) Stacks() []StackID {
	if len(p.Streams) == 0 {
		return []StackID{0}
	}
	from := p.Streams[0].source
	stacks := make([]StackID, 0, from.frames.size+from.sites.size)
	return slices.AppendSeq(slices.AppendSeq(stacks, from.frames.all), from.sites.all)
}
