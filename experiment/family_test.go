package experiment_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

func TestProcessesWithoutMPIFindTheirRank(t *testing.T) {
	const none = -1
	path := create(t)
	want := map[string]string{}
	for i, p := range []struct {
		program           string
		pid, parent, rank int
		place             string
	}{
		{"job.sh", 10, 1, none, "-1.1 <Outside-ranks>"},
		{"mesher", 21, 10, none, "-1.1 <Outside-ranks>"}, // Its number is used again by rank 0.
		{"wrapper", 21, 20, none, "0.2 "},
		{"app", 21, 20, 0, "0.1 "},
		{"child", 30, 21, none, "0.3 "},
		{"grandchild", 31, 30, none, "0.4 "},
		{"forker", 22, 20, none, "1.2 "},
		{"forker", 23, 22, 1, "1.1 "},
		{"circle", 40, 41, none, "-1.1 <Outside-ranks>"},
		{"circle", 41, 40, none, "-1.1 <Outside-ranks>"},
	} {
		log := newLog(t, path, fmt.Sprint(i), wire.Options{})
		log.Process(p.pid, p.parent, "host", "clock", p.program)
		log.Clock(uint64(1000*i), uint64(1000*i), 0)
		if p.rank != none {
			log.Rank(p.rank, 2, "", "")
		}
		log.Stream(wire.LaneSamples, wire.OwnRank, 1).Sample(uint64(1000*i), 1, 0, 0)
		must(t, log.Close())
		want[fmt.Sprint(i, ".log")] = p.place
	}
	e := open(t, path)
	got := map[string]string{}
	for _, p := range slices.Concat(e.Processes, e.Processes[0].Children, e.Processes[1].Children, e.Others) {
		stream, root := p.Streams[0], ""
		if cursor := stream.Events(); cursor.Next() && cursor.Event().Stack != 0 {
			root = e.Leaf(cursor.Event().Stack)[0].Function
		}
		got[filepath.Base(p.Log)] = fmt.Sprintf("%d.%d %s", stream.Rank, stream.Thread, root)
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if start := e.Processes[0].Start; start != time.Microsecond {
		t.Errorf("rank 0 starts at %v, and its wrapper began 1µs earlier", start)
	}
}

func TestAReaderFollowsTheSealing(t *testing.T) {
	const before, after = 100_000, 1000
	path := create(t)
	log, stream := sends(t, path, wire.Options{}, before)
	early := open(t, path)
	for i := range uint64(after) {
		stream.Call(1, 1e9+i, 1e9+i)
	}
	log.Exit(2e9)
	must(t, log.Close())
	if early.Outdated() {
		t.Error("it is outdated before sealing")
	}
	_, err := experiment.Seal(path)
	must(t, err)
	if calls, _ := count(early); calls != before || len(early.Damage()) > 0 || !early.Outdated() {
		t.Errorf("%d calls, damage %v, outdated %t", calls, early.Damage(), early.Outdated())
	}
	if calls, _ := count(open(t, path)); calls != before+after {
		t.Errorf("%d calls after opening again", calls)
	}
}

func TestLostChunksAreCountedInOneError(t *testing.T) {
	path := create(t)
	log, _ := sends(t, path, wire.Options{}, 100_000)
	must(t, log.Close())
	e := open(t, path)
	must(t, os.Remove(e.Processes[0].Log))
	count(e)
	first := e.Damage()
	count(e)
	if len(first) != 1 || !strings.Contains(first[0].Error(), "chunk 0 of the calls of thread 1 of rank 0, and ") || e.Damage()[0].Error() != first[0].Error() {
		t.Errorf("damage is %v, and %v after a second reading", first, e.Damage())
	}
}
