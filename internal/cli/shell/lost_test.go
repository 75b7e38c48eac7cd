package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestALostRankIsNotShownAsIdle(t *testing.T) {
	path := experimenttest.Build(t, ring(8))
	noError(t, os.Remove(filepath.Join(path, "logs", "job000-rank1.sealed")))
	printed, _, _ := erprint(t, "-printmode", "csv", "-metrics", "e.mpisend:e.mpibytesput", "-ranks", "-limit", "1", "-balance", path)
	for _, want := range []string{"\n0,60,0\n1,,\n2,60,0\n", "\n60,0,60"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in\n%s", want, printed)
		}
	}
}

func TestASimulatedLogWithoutDefinitionsGivesNoNumber(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.er")
	noError(t, os.CopyFS(path, os.DirFS("../../../testdata/format1/simulated.er")))
	const firstBlock = 48
	for name, data := range filesUnder(t, filepath.Join(path, "logs")) {
		data[firstBlock] ^= 1
		noError(t, os.WriteFile(filepath.Join(path, "logs", name), data, 0o600))
	}
	for _, report := range []string{"-functions", "-balance", "-efficiency"} {
		printed, said, failed := erprint(t, report, path)
		if printed != "" || !failed || !strings.Contains(said, "definitions are lost") || strings.Contains(said, "of rank") {
			t.Errorf("%s printed\n%s\nand said\n%s", report, printed, said)
		}
		if strings.Contains(said, path+": "+path) {
			t.Errorf("%s names the path twice: %s", report, said)
		}
	}
	if _, said, _ := erprint(t, "-verify", path); !strings.Contains(said, ErrCheckFailed.Error()) {
		t.Errorf("-verify said %s", said)
	}
}

func TestTheVerdictOnAnIncompleteRunIsSaidOnce(t *testing.T) {
	path := experimenttest.Build(t, ring(8)+"0 unfinished 7s main>MPI_Recv peer=2 tag=1\n")
	for _, mode := range []string{"text", "csv"} {
		printed, said, failed := erprint(t, "-printmode", mode, "-verify", path)
		if strings.Count(printed+said, "all that was recorded pairs up") != 1 || !failed {
			t.Errorf("in %s, -verify printed\n%s\nand said\n%s", mode, printed, said)
		}
	}
}
