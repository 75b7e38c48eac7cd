package experiment

// A raw log is deleted once it is sealed, so only one that is final may be sealed. A log grows while its
// process lives, and on a network file system until the process's host has written back its pages.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/format/wire"
)

const (
	// dyingTime is how long after the command's end the processes that it killed may live.
	dyingTime = time.Second
	// writeBackTime is how long another host's data may take to show: Linux writes a page back within
	// 35 s, and an NFS client trusts its cache for 60 s.
	writeBackTime = 2 * time.Minute
)

// The reasons for which a log is not final.
var (
	errAlive  = errors.New("its process is still running; erprint -index seals it afterwards")
	errUnseen = errors.New("its process may still be running, or its end may not have arrived; erprint -index seals it once the run has been over for 2 minutes")
	errGrown  = errors.New("it grew while it was being sealed; erprint -index seals it later")
)

// splitByGrowth returns the logs that are final, and a warning for each kind of those that are not.
func splitByGrowth(paths []string, end *End) (final, warnings []string) {
	var causes sync.Map
	parallel.All(paths, func(path string) {
		causes.Store(path, whyNotFinal(path, end))
	})
	left := map[any][]string{}
	for _, path := range paths {
		if cause, _ := causes.Load(path); cause != nil {
			left[cause] = append(left[cause], rawPath(path))
		} else {
			final = append(final, path)
		}
	}
	for _, cause := range []error{errAlive, errUnseen} {
		if logs := left[cause]; len(logs) > 0 {
			warnings = append(warnings, leftUnsealed(logs[0], cause))
			if len(logs) > 1 {
				warnings[len(warnings)-1] += fmt.Sprintf("; likewise %d more of the logs", len(logs)-1)
			}
		}
	}
	return final, warnings
}

func leftUnsealed(log string, cause error) string {
	return fmt.Sprintf("%s is left unsealed, since %v", log, cause)
}

// whyNotFinal judges the raw form of a log, if it has one.
func whyNotFinal(path string, end *End) error {
	info, err := os.Stat(rawPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	l := readLog(rawPath(path))
	if l.unreadable != nil {
		return nil // Sealing leaves it, and says why.
	}
	process := l.process(placement{})
	if l.pid == 0 {
		process.Host, process.PID = namedProcess(l.path)
	}
	alive, known := process.alive()
	for alive && end != nil && time.Since(end.Time).Abs() < dyingTime {
		time.Sleep(dyingTime / 50)
		alive, known = process.alive()
	}
	switch {
	case alive:
		return errAlive
	case known, l.exited && len(l.damage) == 0:
		return nil
	case err == nil && end != nil && time.Since(end.Time) > writeBackTime && time.Since(info.ModTime()) > writeBackTime:
		return nil
	}
	return errUnseen
}

// recorderName matches the name that a recorder gives its log: HOST.PID.UNIQUE.log.
var recorderName = regexp.MustCompile(`^(.*)\.(\d+)\.\w+\.log$`)

// namedProcess is for a log that had no room for its definitions, or has yet to show them.
func namedProcess(path string) (host string, pid int) {
	if match := recorderName.FindStringSubmatch(filepath.Base(path)); match != nil {
		host = match[1]
		pid, _ = strconv.Atoi(match[2])
	}
	return host, pid
}

func rawPath(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + rawSuffix }

// hasGrown reports whether a raw log has more now than when it was read.
func (l *logFile) hasGrown(file *os.File) bool {
	now := newLogFile(l.path)
	return now.scanRaw(file) == nil && (now.stored != l.stored || now.header != l.header)
}

// outgrown returns the raw form of a sealed log if that is there too, and has more. Otherwise it returns nil.
func (l *logFile) outgrown() *logFile {
	if _, err := os.Lstat(rawPath(l.path)); err != nil || !l.sealed {
		return nil
	}
	raw := readLog(rawPath(l.path))
	rawBytes, _ := raw.eventBytes()
	sealedBytes, _ := l.eventBytes()
	if rawBytes > sealedBytes || raw.exited && !l.exited {
		return raw
	}
	return nil
}

// eventBytes reads a log to its end, and returns the size of its events and whether every chunk is intact.
func (l *logFile) eventBytes() (size int, intact bool) {
	var c chunk
	intact = true
	for key, places := range l.streams {
		for _, place := range places {
			intact = c.loadFrom(l.path, l.sealed, place) == nil && intact
			if key.lane != wire.LaneDefinitions {
				size += len(c.records)
			}
		}
	}
	return size, intact
}
