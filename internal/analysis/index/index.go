// Package index stores each process's totals in its experiment, so that reports can skip the
// events. It knows nothing of how they are counted. docs/reference/index.md describes the files.
//
// A process's file depends on one sealed log and on nothing else; that of the waits depends on them all.
// One that does not fit in every way is ignored without a word, since the logs then give the same answer.
package index

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/waitall/waitall/experiment"
)

const (
	folder       = "index"
	suffix       = ".totals"
	sealedSuffix = ".sealed"
)

// index is the stored totals of an experiment. It is safe for concurrent use.
type index struct {
	path  string
	blank header
}

// of returns the experiment's index. Totals stored under another name for the counting rules are not in it.
func of(e *experiment.Experiment, rules string) *index { return &index{e.Path, newHeader(rules)} }

// fileOf returns the path of a process's totals within the experiment. A raw log has none.
func fileOf(p *experiment.Process) (name string, sealed bool) {
	stem, sealed := strings.CutSuffix(filepath.Base(p.Log), sealedSuffix)
	return filepath.Join(folder, stem+suffix), sealed
}

// load returns the totals of a process with so many threads, or nil. Quick says that the log was
// known by its stamp, and did not have to be read for its digest.
func (x *index) load(p *experiment.Process, threads int) (_ *file, quick bool) {
	name, sealed := fileOf(p)
	if !sealed {
		return nil, false
	}
	f, written := read(filepath.Join(x.path, name))
	if f == nil || f.Magic != x.blank.Magic || f.Version != x.blank.Version || f.Rules != x.blank.Rules {
		return nil, false
	}
	now, err := stampOf(p.Log)
	if err != nil || now.Size != f.Stamp.Size || !f.fits(p.Stacks(), threads) {
		return nil, false
	}
	// File times are coarse: a log stamped in the tick in which it was indexed may have changed in that tick too.
	if quick = now == f.Stamp && now.Changed < written; !quick {
		if digest, err := digestOf(p.Log); err != nil || digest != f.Digest {
			return nil, false
		}
	}
	return f, quick
}

// read returns a file whose checksum is right and the time of its writing, or nil.
func read(path string) (_ *file, written int64) {
	from, info, err := openRegular(path)
	if err != nil {
		return nil, 0
	}
	defer func() { _ = from.Close() }() // It was only read.
	if info.Size() > maxFileSize {
		return nil, 0
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(from, data); err != nil {
		return nil, 0
	}
	return unwrap(data), info.ModTime().UnixNano()
}

var errTooLarge = fmt.Errorf("the totals take more than %d MiB", maxFileSize>>20)

// An entry is a process's place in the index, tied to its log as it was before the counting.
type entry struct {
	index   *index
	process *experiment.Process
	header  header
}

// begin must precede the counting of the process.
func (e *entry) begin() (err error) {
	e.header = e.index.blank
	if e.header.Stamp, err = stampOf(e.process.Log); err == nil {
		e.header.Digest, err = digestOf(e.process.Log)
	}
	return err
}

func (e *entry) store(threads int, rows iter.Seq[Row]) (*file, error) {
	if now, err := stampOf(e.process.Log); err != nil {
		return nil, err
	} else if now != e.header.Stamp {
		// Either the totals are of no one log, or a second indexer has sealed the same bytes again.
		if digest, err := digestOf(e.process.Log); err != nil || digest != e.header.Digest {
			return nil, errors.Join(fmt.Errorf("%s changed while it was read", e.process.Log), err)
		}
	}
	name, _ := fileOf(e.process)
	f := &file{header: e.header, stacks: e.process.Stacks(), threads: threads}
	return f, e.index.write(name, f.encode(rows))
}

// write makes a file appear all at once. It follows no link out of the experiment.
func (x *index) write(name string, data []byte) error {
	if len(data) > maxFileSize {
		return fmt.Errorf("%s: %w", filepath.Join(x.path, name), errTooLarge)
	}
	root, err := os.OpenRoot(x.path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // Nothing is buffered in it.
	if err := root.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a link or a file, and must be a folder", filepath.Join(x.path, folder))
	}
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
