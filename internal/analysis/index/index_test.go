package index

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A sample is a process with one stream, and totals for it.
type sample struct {
	*Index
	process *experiment.Process
	totals  []Stream
	file    string
}

func openSample(t testing.TB, path string) sample {
	t.Helper()
	e, err := experiment.Open(path)
	must(t, err)
	process := e.Processes[0]
	row := Row{Stack: slices.Max(process.Stacks())}
	row.Values.Add(metrics.MPIBytesSent, 1<<40)
	row.Values.Add(metrics.MPITime, -1)
	name, _ := fileOf(process)
	return sample{Of(e, "rules"), process, []Stream{{Events: []Row{row, {}}, Inner: []Row{row}}}, filepath.Join(path, name)}
}

func newSample(t testing.TB) sample {
	t.Helper()
	return openSample(t, experimenttest.Build(t, "0 call 1ms 2ms main>MPI_Send send peer=0"))
}

func (s sample) store(t testing.TB) error {
	t.Helper()
	entry, err := s.Begin(s.process)
	must(t, err)
	return entry.Store(s.totals)
}

func (s sample) found() bool {
	_, found, _ := s.Load(s.process)
	return found
}

func TestALogIsKnownByItsStampOrElseByItsDigest(t *testing.T) {
	s := newSample(t)
	must(t, s.store(t))
	expect := func(s sample, written time.Duration, wantQuick bool) {
		t.Helper()
		must(t, os.Chtimes(s.file, time.Time{}, time.Now().Add(written)))
		if totals, _, quick := s.Load(s.process); quick != wantQuick || !reflect.DeepEqual(totals, s.totals) {
			t.Errorf("got %v (quick: %t), want %v (%t)", totals, quick, s.totals, wantQuick)
		}
	}
	expect(s, time.Hour, true)
	expect(s, -time.Hour, false)
	copied := filepath.Join(t.TempDir(), "copy.er")
	must(t, os.CopyFS(copied, os.DirFS(s.path)))
	expect(openSample(t, copied), time.Hour, false)
}

func TestOtherRulesHaveAnotherIndex(t *testing.T) {
	s := newSample(t)
	must(t, s.store(t))
	if s.blank = newHeader("other rules"); s.found() {
		t.Error("the totals were found")
	}
}

func TestEveryCutAndChangedByteIsNoticed(t *testing.T) {
	s := newSample(t)
	must(t, s.store(t))
	whole, err := os.ReadFile(s.file)
	must(t, err)
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		for _, data := range [][]byte{whole[:i], changed} {
			if must(t, os.WriteFile(s.file, data, 0o600)); s.found() {
				t.Errorf("damage at byte %d of %d went unnoticed", i, len(data))
			}
		}
	}
}

func TestAPipeOrAHugeFileIsIgnoredAndReplaced(t *testing.T) {
	s := newSample(t)
	must(t, s.store(t))
	for _, plant := range []func() error{
		func() error { return os.Truncate(s.file, 1<<36) },
		func() error { _ = os.Remove(s.file); return unix.Mkfifo(s.file, 0o600) },
	} {
		if must(t, plant()); s.found() {
			t.Error("totals were found")
		}
		if must(t, s.store(t)); !s.found() {
			t.Error("the new totals were not found")
		}
	}
}

func TestLinksLeadNoWriteOutside(t *testing.T) {
	s, outside := newSample(t), t.TempDir()
	must(t, os.Symlink(outside, filepath.Dir(s.file)))
	if s.store(t) == nil {
		t.Error("totals were stored through a linked folder")
	}
	must(t, os.Remove(filepath.Dir(s.file)))
	must(t, os.Mkdir(filepath.Dir(s.file), 0o700))
	must(t, os.Symlink(filepath.Join(outside, "victim"), s.file))
	must(t, s.store(t))
	if written, err := os.ReadDir(outside); err != nil || len(written) > 0 {
		t.Errorf("the outside has %v (%v)", written, err)
	}
}

func TestALogThatChangesWhileItIsCountedIsNotStored(t *testing.T) {
	s := newSample(t)
	entry, err := s.Begin(s.process)
	must(t, err)
	must(t, os.Truncate(s.process.Log, 50))
	if entry.Store(s.totals) == nil {
		t.Error("the totals were stored")
	}
}

// FuzzTotals gives each input a right checksum, as a stranger could.
func FuzzTotals(f *testing.F) {
	s := newSample(f)
	stacks := s.process.Stacks()
	seed := encode(s.blank, stacks, s.totals)
	f.Add(seed[:len(seed)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		h, body, _ := unwrap(binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.Checksum(data, castagnoli)))
		totals, ok := decode(body, stacks, 1)
		if !ok {
			return
		}
		_, body, _ = unwrap(encode(h, stacks, totals))
		if again, _ := decode(body, stacks, 1); !reflect.DeepEqual(again, totals) {
			t.Errorf("%v was stored and came back as %v", totals, again)
		}
	})
}
