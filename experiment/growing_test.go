package experiment_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

const lateCalls = 900

// lateLog is a log of another host that is written back late: its last chunk shows only when arrive is called.
func lateLog(t *testing.T, ended time.Time) (path string, arrive func()) {
	t.Helper()
	path = create(t)
	log, _ := sends(t, path, wire.Options{Unmapped: true}, lateCalls)
	must(t, experiment.Finish(path, experiment.End{Time: ended}))
	return path, func() {
		log.Exit(0)
		must(t, log.Close())
	}
}

func expectLateCalls(t *testing.T, path string, sealed bool) {
	t.Helper()
	e := open(t, path)
	if calls, _ := count(e); calls != lateCalls || e.Sealed != sealed || len(e.Damage()) > 0 {
		t.Errorf("%d calls, sealed %t, damage %v; want %d calls, sealed %t", calls, e.Sealed, e.Damage(), lateCalls, sealed)
	}
}

func sealFinal(t *testing.T, path string) string {
	t.Helper()
	warnings, err := experiment.SealShare(path, experiment.Share{Of: 1})
	must(t, err)
	return strings.Join(warnings, "\n")
}

func rawLog(t *testing.T, path string) string {
	t.Helper()
	logs, err := filepath.Glob(filepath.Join(path, "logs", "*.log"))
	if len(logs) != 1 {
		t.Fatalf("the raw logs are %q, %v", logs, err)
	}
	return logs[0]
}

func TestALogWhoseEndHasNotArrivedStaysRaw(t *testing.T) {
	path, arrive := lateLog(t, time.Now())
	if said := sealFinal(t, path); !strings.Contains(said, "may not have arrived") {
		t.Errorf("sealing said %q", said)
	}
	arrive()
	expectLateCalls(t, path, false)
	sealFinal(t, path)
	expectLateCalls(t, path, true)
}

func TestALogThatHasLongBeenQuietIsFinal(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	path, _ := lateLog(t, past)
	sealFinal(t, path)
	must(t, os.Chtimes(rawLog(t, path), past, past))
	sealFinal(t, path)
	if names := logNames(t, path); !strings.HasSuffix(names[len(names)-1], ".sealed") {
		t.Errorf("the logs are %q", names)
	}
}

func TestALogThatGrowsDuringTheSealingIsKept(t *testing.T) {
	path, arrive := lateLog(t, time.Now())
	experiment.AtSealingSteps(t, sync.OnceFunc(arrive))
	seal(t, path)
	expectLateCalls(t, path, false)
}

func TestAnOlderSealedLogHidesNothing(t *testing.T) {
	path, arrive := lateLog(t, time.Now())
	raw, kept := rawLog(t, path), filepath.Join(t.TempDir(), "kept")
	must(t, os.Link(raw, kept))
	seal(t, path)
	must(t, os.Link(kept, raw))
	arrive()
	expectLateCalls(t, path, false)
	sealFinal(t, path)
	expectLateCalls(t, path, true)
}
