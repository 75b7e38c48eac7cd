package otf2

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"time"

	"github.com/waitall/waitall/internal/base/version"
	"github.com/waitall/waitall/internal/output/export"
)

// The entries of an archive's folder.
const (
	anchorName      = "traces.otf2"
	definitionsName = "traces.def"
	eventsName      = "traces"
)

// An archive is the files of a trace, and the definitions that its events refer to, which are held until the end.
type archive struct {
	folder string
	// made has what was created in the user's folder, and that too if it is new.
	made []string
	// err is the first failure to write, and so a *fs.PathError.
	err        error
	bufferSize int

	definitions [defContext + 1][]record
	strings     map[string]ref
	locations   []*location
}

// A location is a thread, as OTF2 has it.
type location struct {
	*file
	id          uint64
	name, group ref
}

// within leaves ".." alone, which means something else after a link.
func within(folder, name string) string { return folder + "/" + name }

// Check refuses a folder that no export may take, or that holds some of a trace.
func Check(folder string) error {
	if err := export.CheckFolder(folder); err != nil {
		return err
	}
	for _, name := range [...]string{anchorName, definitionsName, eventsName} {
		if _, err := os.Lstat(within(folder, name)); err == nil {
			return fmt.Errorf("cannot write %s: it already has %q; name another folder, or remove the old trace", folder, name)
		}
	}
	return nil
}

// claim creates the archive's entries, none of which may exist. The anchor stays empty until the rest is whole.
func (a *archive) claim() error {
	if err := os.Mkdir(a.folder, 0o777); err == nil {
		a.made = append(a.made, a.folder)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, name := range [...]string{anchorName, definitionsName} {
		file, err := os.OpenFile(within(a.folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		a.made = append(a.made, file.Name())
		if err := file.Close(); err != nil {
			return err
		}
	}
	events := within(a.folder, eventsName)
	err := os.Mkdir(events, 0o777)
	if err == nil {
		a.made = append(a.made, events)
	}
	return err
}

// discard removes what claim made. The folder itself stays if someone else has put something there.
func (a *archive) discard() (err error) {
	for _, path := range a.made {
		if path == a.folder {
			defer os.Remove(path)
		} else {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

func (a *archive) add(kind byte, fields record) {
	a.definitions[kind] = append(a.definitions[kind], record{}.framed(kind, fields))
}

// define adds a definition whose first field is its own ref.
func (a *archive) define(kind byte, rest record) ref {
	self := ref(len(a.definitions[kind]))
	a.add(kind, record{}.refs(self).bytes(rest...))
	return self
}

func (a *archive) intern(text string) ref {
	id, known := a.strings[text]
	if !known {
		id = a.define(defString, record{}.text(text))
		a.strings[text] = id
	}
	return id
}

func (a *archive) newLocation(id uint64, group ref, name string) *location {
	l := &location{id: id, name: a.intern(name), group: group}
	l.file = a.newFile(a.pathOf(l, "evt"), leastChunk)
	a.locations = append(a.locations, l)
	return l
}

func (a *archive) pathOf(l *location, suffix string) string {
	return within(a.folder, fmt.Sprintf("%s/%d.%s", eventsName, l.id, suffix))
}

// finish ends each location's events, and writes the definitions and then the anchor.
func (a *archive) finish(ctx context.Context, description string) error {
	var length time.Duration
	for _, l := range a.locations {
		if err := ctx.Err(); err != nil {
			return err
		}
		length = max(length, l.stamp)
		l.close()
		a.newFile(a.pathOf(l, "def"), leastChunk).close() // It says nothing, but readers complain without it.
		a.add(defLocation, record{}.number(l.id).refs(l.name).bytes(locationThread).number(l.events).refs(l.group))
	}
	a.add(defClock, record{}.number(uint64(time.Second)).number(0).number(uint64(length)).bytes(undefined))

	count, chunkSize, identity := 0, leastChunk, fnv.New64a()
	for _, definitions := range &a.definitions {
		for _, definition := range definitions {
			for count++; len(definition)+2*chunkFrame > chunkSize; {
				chunkSize *= 2
			}
			_, _ = identity.Write(definition)
		}
	}
	if chunkSize > mostChunk {
		return errors.New("a communicator has more members than OTF2 can hold")
	}
	f := a.newFile(within(a.folder, definitionsName), int64(chunkSize))
	for _, definitions := range &a.definitions {
		for _, definition := range definitions {
			f.reserve(len(definition))
			f.buffer = f.buffer.bytes(definition...)
		}
	}
	f.close()

	const anchorFormat, traceFormat, plainFiles, uncompressed = 3, 2, 1, 1
	libraryVersion, noneOf := record{3, 0, 2}, record{0, 0, 0, 0}
	anchor := file{archive: a, path: within(a.folder, anchorName)}
	anchor.buffer = record{markChunk, littleEndian}.text("OTF2").bytes(anchorFormat, traceFormat).bytes(libraryVersion...).
		fixed(leastChunk).fixed(uint64(chunkSize)).bytes(plainFiles, uncompressed).fixed(uint64(len(a.locations))).fixed(uint64(count)).
		text("").text("Waitall " + version.String()).text(description).            // The first is the machine.
		bytes(noneOf...).fixed(identity.Sum64()).bytes(noneOf...).bytes(noneOf...) // properties, snapshots and thumbnails
	anchor.close()
	return a.err
}
