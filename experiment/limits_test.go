package experiment_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// expectRefusal checks that the damage names the cause, and that finding it took little memory.
func expectRefusal(t *testing.T, path, cause string) *experiment.Experiment {
	t.Helper()
	const mostAllocated = 400 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e := analyse(t, path)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !names(e.Damage(), cause) || allocated > mostAllocated {
		t.Errorf("want %q; allocated %d MiB, and found %.300v", cause, allocated>>20, e.Damage())
	}
	return e
}

func record(kind wire.Kind, fields ...uint64) []byte {
	var body []byte
	for _, field := range fields {
		body = binary.AppendUvarint(body, field)
	}
	return append([]byte{byte(kind), byte(len(body))}, body...)
}

func definitionsHeader(records []byte) wire.ChunkHeader {
	return wire.ChunkHeader{Magic: wire.ChunkMagic, Size: wire.MaxChunkSize, Used: uint32(len(records)), Rank: wire.OwnRank}
}

func withLog(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := create(t)
	must(t, os.WriteFile(filepath.Join(path, "logs", name), data, 0o600))
	return path
}

func TestSmallLogsCannotClaimMuch(t *testing.T) {
	const billion = 1e9
	oneRank := record(wire.KindRank, 0, 1, 0, 0)
	groups := oneRank
	for id := range uint64(100) {
		groups = append(groups, record(wire.KindComm, id+1, id+2, 3, 0, 0, 1<<22-id, 0)...)
	}
	for cause, records := range map[string][]byte{
		"4000000 ranks is over the limit": record(wire.KindRank, 0, 4_000_000, 0, 0),
		"record is malformed":             record(wire.KindComm, 1, 1, billion, 1, 2, 1),
		"is malformed, so":                record(wire.KindSymbol, 1, 1, 1, 1, billion),
		"communicator 1 is":               record(wire.KindComm, 1, 1, 3, 0, 0, billion, 0),
		"communicator 3 is":               groups,
		"communicator 1000000000 is":      record(wire.KindComm, billion, 1, 0, 0),
		"not defined":                     append(record(wire.KindFrame, 1, 2, 0, 1), record(wire.KindFrame, 2, 1, 0, 1)...), // a cycle
	} {
		log := experiment.SealedLog([]wire.ChunkHeader{definitionsHeader(records)}, [][]byte{records})
		expectRefusal(t, withLog(t, "a.sealed", log), cause)
	}
}

func TestCompressionBomb(t *testing.T) {
	notes := bytes.Repeat(record(wire.KindNote, 0), 300_000)
	chunk := make([]byte, wire.ChunkHeaderSize)
	_, err := binary.Encode(chunk, binary.LittleEndian, definitionsHeader(notes))
	must(t, err)
	expectRefusal(t, withLog(t, "a.sealed", experiment.BombLog(100, append(chunk, notes...))), "expands past the limit")
}

func TestRegularCallsAreNoBomb(t *testing.T) {
	const calls = 200_000
	path := create(t)
	log, stream := sends(t, path, wire.Options{}, 0)
	for i := range uint64(calls) {
		stream.Call(1, i, i+1)
	}
	must(t, log.Close())
	seal(t, path)
	e := open(t, path)
	if got, _ := count(e); got != calls || len(e.Damage()) > 0 {
		t.Errorf("%d calls, damage %v", got, e.Damage())
	}
}

func TestStackAMillionDeep(t *testing.T) {
	path := create(t)
	log, stream := sends(t, path, wire.Options{}, 0)
	var frame uint32
	for range 1_000_000 {
		frame = log.Frame(frame, 0, 1)
	}
	stream.Call(log.Site(frame, "MPI_Barrier"), 1, 2)
	must(t, log.Close())
	if e := expectRefusal(t, path, "limit of 8192 frames"); e.StackCount() > 2*8192+4 {
		t.Errorf("%d stacks", e.StackCount())
	}
}

func TestSparseTerabyte(t *testing.T) {
	for name, cause := range map[string]string{
		"logs/job000-rank0.log": "hold no chunk", "logs/job000-rank0.sealed": "hold no chunk", "manifest.json": "limit of 256 MiB",
	} {
		path := unsealed(t)
		if filepath.Ext(name) != ".log" {
			seal(t, path)
		}
		if err := os.Truncate(filepath.Join(path, name), 1<<40); err != nil {
			testenv.Missing(t, "a file system with sparse files of a terabyte ("+err.Error()+")")
		}
		if calls, _ := count(expectRefusal(t, path, cause)); calls != 12 {
			t.Errorf("%s: %d calls are left of 12", name, calls)
		}
	}
}

func TestOnlyRegularFilesAreOpened(t *testing.T) {
	for _, name := range []string{"manifest.json", "logs/" + sealedNames[0]} {
		for _, replace := range []func(string) error{
			func(path string) error { return syscall.Mkfifo(path, 0o600) },
			func(path string) error { return os.Symlink("/dev/zero", path) },
			func(path string) error { return os.Symlink(path, path) },
			func(path string) error { return os.Mkdir(path, 0o700) },
		} {
			path := experimenttest.Build(t, everything)
			must(t, os.Remove(filepath.Join(path, name)))
			must(t, replace(filepath.Join(path, name)))
			expectRefusal(t, path, filepath.Base(name))
		}
	}
}
