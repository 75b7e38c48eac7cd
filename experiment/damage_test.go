package experiment_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestEveryChangeToASealedLogIsNoticed(t *testing.T) {
	path := experimenttest.Build(t, everything)
	file := filepath.Join(path, "logs", "job000-rank1.sealed")
	whole := readFile(t, file)
	for i := range whole {
		changed := bytes.Clone(whole)
		changed[i] ^= 0x10
		for _, data := range [][]byte{changed, whole[:i]} {
			must(t, os.WriteFile(file, data, 0o600))
			e := open(t, path)
			for line := range strings.Lines(text(t, e)) {
				if strings.HasPrefix(line, "1.") && !strings.Contains(everything, line) {
					t.Fatalf("byte %d of %d: invented %s", i, len(data), line)
				}
			}
			if !names(e.Damage(), file) {
				t.Fatalf("byte %d of %d: damage is %v", i, len(data), e.Damage())
			}
		}
	}
	must(t, os.Remove(file))
	_, err := experiment.Seal(path)
	must(t, err)
	if damage := open(t, path).Damage(); !names(damage, file) {
		t.Errorf("with the log missing, damage is %v", damage)
	}
}

func names(damage []error, file string) bool {
	for _, err := range damage {
		if strings.Contains(err.Error(), file) {
			return true
		}
	}
	return false
}

func TestLostChunkCostsOnlyItsCalls(t *testing.T) {
	path := create(t)
	log, _ := sends(t, path, wire.Options{}, 5000)
	must(t, log.Close())
	file := filepath.Join(path, "logs", "a.log")
	data := readFile(t, file)
	// After the header, the definitions and the first calls comes a chunk of 4 KiB.
	data[512+2048+2048] = 'x'
	must(t, os.WriteFile(file, data, 0o600))
	for range 2 {
		e := open(t, path)
		// A call takes at least 8 bytes.
		if calls, ops := count(e); calls < 5000-4096/8 || calls >= 5000 || ops > calls || !names(e.Damage(), "lack 1 of") {
			t.Errorf("sealed %t: %d calls, %d operations, damage %v", e.Sealed, calls, ops, e.Damage())
		}
		_, err := experiment.Seal(path)
		must(t, err)
	}
}

func TestASendToAPeerOutOfRangeCostsNoOtherCall(t *testing.T) {
	const world, absentPeer = 1, 7
	path := create(t)
	log, stream := sends(t, path, wire.Options{}, 1)
	site := log.Site(0, "MPI_Send")
	for i, peer := range []int32{absentPeer, 0} {
		stream.Send(world, peer, 0, 8)
		stream.Call(site, uint64(1000+2*i), uint64(1001+2*i))
	}
	must(t, log.Close())
	e := open(t, path)
	if calls, ops := count(e); calls != 3 || ops != 3 || len(e.Damage()) > 0 {
		t.Errorf("%d calls, %d operations, damage %v", calls, ops, e.Damage())
	}
}

func TestEveryCutOfARawLogIsNoticed(t *testing.T) {
	const calls = 3000
	path := create(t)
	log, _ := sends(t, path, wire.Options{}, calls)
	log.Exit(1e9)
	must(t, log.Close())
	file := filepath.Join(path, "logs", "a.log")
	for size := len(readFile(t, file)); size >= wire.LogHeaderSize+wire.ChunkAlignment; size -= wire.ChunkHeaderSize {
		must(t, os.Truncate(file, int64(size)))
		e := open(t, path)
		if got, _ := count(e); got != calls && !names(e.Damage(), file) {
			t.Fatalf("cut to %d bytes, it has %d calls and damage %v", size, got, e.Damage())
		}
	}
}

func TestEveryChangeToTheManifestIsNoticed(t *testing.T) {
	path := experimenttest.Build(t, everything)
	file := filepath.Join(path, "manifest.json")
	whole := readFile(t, file)
	for i := range whole {
		changed := bytes.Clone(whole)
		changed[i] ^= 1
		must(t, os.WriteFile(file, changed, 0o600))
		if bytes.HasSuffix(whole[:i], []byte(`"format": `)) && changed[i] > whole[i] {
			continue // That is a newer format, which is refused.
		}
		if e := open(t, path); !names(e.Damage(), "manifest.json") || len(e.Processes) != 3 {
			t.Fatalf("byte %d: %d processes, damage %v", i, len(e.Processes), e.Damage())
		}
	}
	must(t, os.WriteFile(file, bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n\t")), 0o600))
	expectEverything(t, path)
}
