package experiment_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// analyse takes an experiment through everything that reads its events.
func analyse(t *testing.T, path string) *experiment.Experiment {
	t.Helper()
	e := open(t, path)
	e.Validate()
	e.Incomplete()
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			checkTally(t, stream)
		}
	}
	r := run.New(e)
	for _, analysis := range []*run.Analysis[*run.Sums]{waits.Lengths, waits.Delay, waits.CriticalPath} {
		_, err := analysis.Of(t.Context(), r)
		must(t, err)
	}
	return e
}

func FuzzRawLog(f *testing.F) {
	f.Add(readFile(f, filepath.Join(unsealed(f), "logs", "job000-rank1.log")))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := create(t)
		must(t, os.WriteFile(filepath.Join(path, "logs", "a.log"), data, 0o600))
		e := analyse(t, path)
		calls, ops := count(e)
		damaged := len(e.Damage()) > 0
		seal(t, path)
		e = open(t, path)
		after, afterOps := count(e)
		if !damaged && (after != calls || afterOps != ops) || damaged && len(e.Damage()) == 0 {
			t.Errorf("sealing turned %d calls and %d operations into %d and %d, with damage %v", calls, ops, after, afterOps, e.Damage())
		}
	})
}

func FuzzSealedLog(f *testing.F) {
	path := experimenttest.Build(f, everything)
	file := filepath.Join(path, "logs", sealedNames[1])
	f.Add(readFile(f, file))
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(file, data, 0o600))
		must(t, analyse(t, path).WriteText(io.Discard))
	})
}

// chunksOf takes a raw log apart.
func chunksOf(t testing.TB, log []byte) (headers []wire.ChunkHeader, records [][]byte) {
	t.Helper()
	for log = log[wire.LogHeaderSize:]; len(log) > 0; {
		var header wire.ChunkHeader
		_, err := binary.Decode(log, binary.LittleEndian, &header)
		must(t, err)
		headers, records = append(headers, header), append(records, log[wire.ChunkHeaderSize:][:header.Used])
		log = log[header.Size:]
	}
	return headers, records
}

// FuzzRecords seals whatever records it is given, with right checksums, beside the sound logs of other ranks.
func FuzzRecords(f *testing.F) {
	raw, path := unsealed(f), experimenttest.Build(f, everything)
	var sound [3][]byte
	for rank, name := range sealedNames {
		sound[rank] = readFile(f, filepath.Join(path, "logs", name))
		headers, records := chunksOf(f, readFile(f, filepath.Join(raw, "logs", name[:len("job000-rank0")]+".log")))
		var lanes [wire.LaneSamples + 1][]byte
		for i, header := range headers {
			if header.Thread <= 1 {
				lanes[header.Lane] = append(lanes[header.Lane], records[i]...)
			}
		}
		f.Add(uint8(rank), lanes[0], lanes[1], lanes[2], uint64(0), uint64(1))
	}
	f.Fuzz(func(t *testing.T, rank uint8, definitions, calls, samples []byte, clock, request uint64) {
		lanes := [][]byte{definitions, calls, samples}
		var headers []wire.ChunkHeader
		for lane, records := range lanes {
			headers = append(headers, wire.ChunkHeader{
				Magic: wire.ChunkMagic, Size: wire.MaxChunkSize, Used: uint32(len(records)),
				Lane: wire.Lane(lane), Rank: wire.OwnRank, Thread: 1, Time: clock, Request: request,
			})
		}
		logs := sound
		logs[rank%3] = experiment.SealedLog(headers, lanes)
		for i, name := range sealedNames {
			must(t, os.WriteFile(filepath.Join(path, "logs", name), logs[i], 0o600))
		}
		must(t, analyse(t, path).WriteText(io.Discard))
	})
}

func FuzzManifest(f *testing.F) {
	path := experimenttest.Build(f, everything)
	file := filepath.Join(path, "manifest.json")
	sound := open(f, path)
	calls, _ := count(sound)
	f.Add(readFile(f, file))
	f.Add(bytes.ReplaceAll(readFile(f, file), []byte("\n"), []byte("\r\n")))
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(file, data, 0o600))
		if _, err := experiment.Open(path); err != nil {
			if !names([]error{err}, "newer") {
				t.Errorf("the logs were not reported: %v", err)
			}
			return
		}
		e := analyse(t, path)
		if got, _ := count(e); got != calls || e.Manifest.Settings != sound.Manifest.Settings && len(e.Damage()) == 0 {
			t.Errorf("%d calls, settings %+v, damage %v", got, e.Manifest.Settings, e.Damage())
		}
	})
}
