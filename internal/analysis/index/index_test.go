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

// A sample is a process with one thread, and totals for it.
type sample struct {
	*index
	process *experiment.Process
	totals  []Row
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
	return sample{of(e, "rules"), process, []Row{row, {}}, filepath.Join(path, name)}
}

func newSample(t testing.TB) sample {
	t.Helper()
	return openSample(t, experimenttest.Build(t, "0 call 1ms 2ms main>MPI_Send send peer=0"))
}

func (s sample) store(t testing.TB) error {
	t.Helper()
	e := &entry{index: s.index, process: s.process}
	must(t, e.begin())
	_, err := e.store(1, slices.Values(s.totals))
	return err
}

func rowsOf(f *file) (rows []Row) {
	if f != nil {
		f.each(func(row *Row) { rows = append(rows, *row) })
	}
	return rows
}

func (s sample) found() bool {
	f, _ := s.load(s.process, 1)
	return f != nil
}

func TestALogIsKnownByItsStampOrElseByItsDigest(t *testing.T) {
	s := newSample(t)
	must(t, s.store(t))
	expect := func(s sample, written time.Duration, wantQuick bool) {
		t.Helper()
		must(t, os.Chtimes(s.file, time.Time{}, time.Now().Add(written)))
		if f, quick := s.load(s.process, 1); quick != wantQuick || !reflect.DeepEqual(rowsOf(f), s.totals) {
			t.Errorf("got %v (quick: %t), want %v (%t)", rowsOf(f), quick, s.totals, wantQuick)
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
	e := &entry{index: s.index, process: s.process}
	must(t, e.begin())
	must(t, os.Truncate(s.process.Log, 50))
	if _, err := e.store(1, slices.Values(s.totals)); err == nil {
		t.Error("the totals were stored")
	}
}

// FuzzTotals gives each input a right checksum, as a stranger could.
func FuzzTotals(f *testing.F) {
	s := newSample(f)
	stacks := s.process.Stacks()
	seed := (&file{header: s.blank, stacks: stacks, threads: 1}).encode(slices.Values(s.totals))
	f.Add(seed[:len(seed)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		first := unwrap(binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.Checksum(data, castagnoli)))
		if first == nil || !first.fits(stacks, 1) {
			return
		}
		if again := unwrap(first.encode(slices.Values(rowsOf(first)))); !again.fits(stacks, 1) || !reflect.DeepEqual(rowsOf(again), rowsOf(first)) {
			t.Errorf("%v was stored and came back as %v", rowsOf(first), rowsOf(again))
		}
	})
}
