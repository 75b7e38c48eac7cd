package experiment

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// maxOpenFiles bounds the descriptors in use, however many cursors run at once.
const maxOpenFiles = 64

var openFiles = make(chan struct{}, maxOpenFiles)

// A source is what cursors need to read one process's log.
type source struct {
	experiment    *Experiment
	path          string
	sealed        bool
	timeline      timeline
	ownTimeline   timeline // measures durations, by the log's own clock
	frames, sites idTable[StackID]
	comms         idTable[CommID]
	peers         idTable[groupID]

	// successor is the sealed form of a raw log that has gone since it was opened.
	following sync.Once
	successor *logFile
}

// site returns the stack of a site, or zero if it has none.
func (s *source) site(id uint64) StackID { return s.sites.at(id) }

// frame returns the stack of a frame, and whether the log defines it. Frame 0 is the root.
func (s *source) frame(id uint64) (StackID, bool) {
	stack := s.frames.at(id)
	return stack, id == 0 || stack != 0
}

// comm returns a communicator, whose id is zero if the log does not define it.
func (s *source) comm(id uint64) localComm {
	return localComm{s.comms.at(id), s.experiment.comms.groups[s.peers.at(id)]}
}

// hasSite reports whether the log has a site of an MPI function.
func (s *source) hasSite(function string) bool {
	for site := range s.sites.all {
		if s.experiment.isCallOf(site, function) {
			return true
		}
	}
	return false
}

func sealedPath(raw string) string { return strings.TrimSuffix(raw, rawSuffix) + sealedSuffix }

// load reads a chunk. Sealing keeps every chunk and its number, so one whose raw log has gone is
// taken from the sealed log, as far as it was written when the experiment was opened.
func (s *source) load(into *chunk, stream streamKey, place chunkPlace) error {
	openFiles <- struct{}{}
	defer func() { <-openFiles }()
	err := into.loadFrom(s.path, s.sealed, place)
	if s.sealed || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.following.Do(func() { s.successor = readLog(sealedPath(s.path)) })
	blocks := s.successor.streams[stream]
	at, found := slices.BinarySearchFunc(blocks, place.sequence, func(b chunkPlace, sequence uint32) int { return cmp.Compare(b.sequence, sequence) })
	if !found {
		return err
	}
	block := blocks[at]
	block.header = place.header
	return into.loadFrom(s.successor.path, true, block)
}

func (c *chunk) loadFrom(path string, sealed bool, place chunkPlace) error {
	file, err := os.Open(path)
	if err != nil {
		*c = chunk{}
		return err
	}
	return errors.Join(c.load(file, sealed, place), file.Close())
}

// Outdated reports whether a log has been sealed since the experiment was opened. The experiment
// still reads as it stood then; opening it again gives all that was recorded.
func (e *Experiment) Outdated() bool {
	return !e.Sealed && slices.ContainsFunc(e.Processes, func(p *Process) bool {
		_, rawErr := os.Lstat(p.Log) // One that outgrew its sealed form is still there.
		_, err := os.Lstat(sealedPath(p.Log))
		return isRaw(p.Log) && rawErr != nil && err == nil
	})
}
