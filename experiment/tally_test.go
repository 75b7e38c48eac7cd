package experiment_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

type sums struct {
	Times, Count int64
	Busy         time.Duration
}

func addUp(into map[string]sums, e *experiment.Event, times int64) {
	ops := slices.Clone(e.Ops)
	for i := range ops {
		ops[i].Request, ops[i].Time = 0, 0
	}
	key := fmt.Sprint(e.Kind, e.Stack, ops)
	into[key] = sums{into[key].Times + times, into[key].Count + e.Count, into[key].Busy + e.Busy}
}

// checkTally compares a stream's tally with its events read one by one, and returns how many each has.
func checkTally(t *testing.T, stream *experiment.Stream) (tallied, events int) {
	t.Helper()
	got, want, cursor, tally := map[string]sums{}, map[string]sums{}, stream.Events(), stream.Events()
	for ; cursor.Next(); events++ {
		addUp(want, cursor.Event(), 1)
	}
	for event, times := range tally.Tally {
		addUp(got, event, times)
		tallied++
	}
	if diff := cmp.Diff(want, got); diff != "" || fmt.Sprint(tally.Err()) != fmt.Sprint(cursor.Err()) {
		t.Errorf("the tally has the damage %v, want %v; events (-want +got):\n%s", tally.Err(), cursor.Err(), diff)
	}
	return tallied, events
}

// loop is a rank that mostly repeats its last step. Some steps are long enough to cross from one chunk to the next.
func loop(seed uint64, steps, sizes int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	var now time.Duration
	event := func(kind, rest string) {
		start := now + time.Duration(random.Int64N(1<<random.IntN(20)))
		now = start + 10 + time.Duration(random.Int64N(1<<random.IntN(20)))
		fmt.Fprintf(&text, "0 %s %v %v %s\n", kind, start, now, rest)
	}
	messages, bytes := 1, 0
	for step := range steps {
		if random.IntN(8) == 0 || messages > 3 {
			messages, bytes = 1+random.IntN(3), 100+random.IntN(sizes)
		} else if step%1000 == 999 {
			messages = 500
		}
		var ends string
		for i := range messages {
			event("call", fmt.Sprintf("main>MPI_Irecv post peer=0 request=r%d", i))
			event("call", fmt.Sprintf("main>MPI_Isend send peer=0 bytes=%d request=s%d", bytes, i))
			ends += fmt.Sprintf(" receive peer=0 bytes=%d request=r%d done request=s%[2]d", bytes, i)
		}
		if random.IntN(4) == 0 {
			event("polls", fmt.Sprintf("main>MPI_Testall count=%d busy=5ns", 1+random.IntN(300)))
		}
		event("call", "main>MPI_Waitall"+ends)
		if random.IntN(20) == 0 {
			event("unrecorded", "send peer=0")
		}
	}
	return text.String()
}

func TestATallyAddsUpToTheEvents(t *testing.T) {
	for seed, sizes := range []int{3, 3000} {
		stream := experimenttest.Open(t, loop(uint64(seed), 8000, sizes)).Processes[0].Streams[0]
		if tallied, events := checkTally(t, stream); sizes <= 3 && tallied > events/4 {
			t.Errorf("%d events with %d sizes are tallied as %d", events, sizes, tallied)
		}
		for range stream.Events().Tally {
			break // Going on would panic.
		}
	}
}

// rawCalls returns a stream whose chunks have these records, and each start at its request.
func rawCalls(t *testing.T, requests []uint64, records ...[]byte) *experiment.Stream {
	t.Helper()
	const text = "0 call 1 2 MPI_Wait send peer=0"
	raw, path := filepath.Join(t.TempDir(), "raw.er"), experimenttest.Build(t, text)
	must(t, experimenttest.WriteUnsealed(raw, text))
	headers, sound := chunksOf(t, readFile(t, filepath.Join(raw, "logs", "job000-rank0.log")))
	calls := slices.IndexFunc(headers, func(h wire.ChunkHeader) bool { return h.Lane == wire.LaneCalls })
	header := headers[calls]
	headers, sound = slices.Delete(headers, calls, calls+1), slices.Delete(sound, calls, calls+1)
	for i := range records {
		header.Size, header.Used, header.Sequence, header.Request = wire.MaxChunkSize, uint32(len(records[i])), uint32(i), requests[i]
		headers = append(headers, header)
	}
	must(t, os.WriteFile(filepath.Join(path, "logs", "job000-rank0.sealed"), experiment.SealedLog(headers, append(sound, records...)), 0o600))
	return open(t, path).Processes[0].Streams[0]
}

func TestATallyLosesWhatReadingLoses(t *testing.T) {
	const repeats, back = 1000, 5
	wait := []byte{byte(wire.KindDone), back, byte(wire.KindCall) + 1, 1, 1}
	loop, plain := bytes.Repeat(wait, repeats), wait[2:]
	for name, c := range map[string]struct {
		stream *experiment.Stream
		events int
	}{
		"a time that never ends": {rawCalls(t, []uint64{back + 1}, slices.Concat(loop, wait[:3], bytes.Repeat([]byte{0xff}, 20), loop)), repeats},
		"a request too far back": {rawCalls(t, []uint64{back + 1, back}, loop, slices.Concat(plain, loop)), repeats + 1},
	} {
		if _, events := checkTally(t, c.stream); events != c.events {
			t.Errorf("%s: %d events are left, want %d", name, events, c.events)
		}
	}
}

func TestATallyOfMoreShapesThanItKeeps(t *testing.T) {
	const shapes, repeats, sends = 2000, 3, 50
	var records []byte
	for i := range shapes {
		send := binary.AppendUvarint([]byte{byte(wire.KindSend), 1, 1, 1}, uint64(i))
		records = append(records, bytes.Repeat(append(bytes.Repeat(send, sends), byte(wire.KindCall)+1, 1, 1), repeats)...)
	}
	half := len(records) / 2
	half += bytes.Index(records[half:], []byte{byte(wire.KindCall) + 1, 1, 1}) + 3
	if _, events := checkTally(t, rawCalls(t, []uint64{1, 1}, records[:half], records[half:])); events != shapes*repeats {
		t.Errorf("there are %d events, want %d", events, shapes*repeats)
	}
}
