// Package index stores each process's totals in its experiment, so that reports can skip the
// events. It knows nothing of how they are counted. docs/reference/index.md describes the files.
//
// A file depends on one sealed log and on nothing else. One that does not fit its log in every
// way is ignored without a word, since the log then gives the same answer.
package index

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

const (
	folder       = "index"
	suffix       = ".totals"
	sealedSuffix = ".sealed"
)

// Row is what one stream charges to one stack.
type Row struct {
	Stack  experiment.StackID
	Values metrics.Vector
}

// Stream is the totals of one of a process's streams: of its events, and of the messages inside its collectives.
type Stream struct{ Events, Inner []Row }

// Index is the stored totals of an experiment. It is safe for concurrent use.
type Index struct {
	path  string
	blank header
}

// Of returns the experiment's index. Totals stored under another name for the counting rules are not in it.
func Of(e *experiment.Experiment, rules string) *Index { return &Index{e.Path, newHeader(rules)} }

// fileOf returns the path of a process's totals within the experiment. A raw log has none.
func fileOf(p *experiment.Process) (name string, sealed bool) {
	stem, sealed := strings.CutSuffix(filepath.Base(p.Log), sealedSuffix)
	return filepath.Join(folder, stem+suffix), sealed
}

// Load returns the totals of each of a process's streams, if the index has them. Quick says that
// the log was known by its stamp, and did not have to be read for its digest.
func (x *Index) Load(p *experiment.Process) (totals []Stream, found, quick bool) {
	name, sealed := fileOf(p)
	if !sealed {
		return nil, false, false
	}
	data, written, err := readFile(filepath.Join(x.path, name))
	h, body, whole := unwrap(data)
	if err != nil || !whole || h.Magic != x.blank.Magic || h.Version != x.blank.Version || h.Rules != x.blank.Rules {
		return nil, false, false
	}
	now, err := stampOf(p.Log)
	if err != nil || now.Size != h.Stamp.Size {
		return nil, false, false
	}
	// File times are coarse: a log stamped in the tick in which it was indexed may have changed in that tick too.
	if quick = now == h.Stamp && now.Changed < written; !quick {
		if digest, err := digestOf(p.Log); err != nil || digest != h.Digest {
			return nil, false, false
		}
	}
	totals, found = decode(body, p.Stacks(), len(p.Streams))
	return totals, found, found && quick
}

func readFile(path string) (data []byte, modified int64, err error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	if info.Size() > maxFileSize {
		return nil, 0, errTooLarge
	}
	data = make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, info.ModTime().UnixNano(), err
}

var errTooLarge = fmt.Errorf("the totals take more than %d MiB", maxFileSize>>20)

// Entry is a process's place in the index, tied to its log as it was before the counting.
type Entry struct {
	index   *Index
	process *experiment.Process
	header  header
}

// Begin must precede the counting of a process whose totals are to be stored.
func (x *Index) Begin(p *experiment.Process) (entry *Entry, err error) {
	if _, sealed := fileOf(p); !sealed {
		return nil, fmt.Errorf("%s is not sealed", p.Log)
	}
	entry = &Entry{x, p, x.blank}
	if entry.header.Stamp, err = stampOf(p.Log); err != nil {
		return nil, err
	}
	entry.header.Digest, err = digestOf(p.Log)
	return entry, err
}

// Store makes the totals of the process's streams appear all at once. It follows no link out of the experiment.
func (e *Entry) Store(totals []Stream) error {
	if now, err := stampOf(e.process.Log); err != nil {
		return err
	} else if now != e.header.Stamp {
		// Either the totals are of no one log, or a second indexer has sealed the same bytes again.
		if digest, err := digestOf(e.process.Log); err != nil || digest != e.header.Digest {
			return errors.Join(fmt.Errorf("%s changed while it was read", e.process.Log), err)
		}
	}
	data := encode(e.header, e.process.Stacks(), totals)
	if len(data) > maxFileSize {
		return fmt.Errorf("%s: %w", e.process.Log, errTooLarge)
	}
	root, err := os.OpenRoot(e.index.path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // Nothing is buffered in it.
	if err := root.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a link or a file, and must be a folder", filepath.Join(e.index.path, folder))
	}
	name, _ := fileOf(e.process)
	draft := filepath.Join(folder, "."+rand.Text())
	// There is no sync: a file that a crash leaves short fails its checksum.
	if err = root.WriteFile(draft, data, 0o666); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft) // It may never have been made.
	}
	return err
}
