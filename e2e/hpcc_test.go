package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestHPCChallengePassesItsOwnChecks(t *testing.T) {
	hpcc, dir := testenv.Program(t, "hpcc"), t.TempDir()
	if err := os.Symlink(source("hpccinf.txt"), filepath.Join(dir, "hpccinf.txt")); err != nil {
		t.Fatal(err)
	}
	run := debianOpenMPI.record(t, 2, "-wdir", dir, hpcc)
	output, err := os.ReadFile(filepath.Join(dir, "hpccoutf.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"Success=1", "HPL_N=300", "CommWorldProcs=2", "MPIRandomAccess_Errors=0", "PTRANS_residual=0"} {
		if !regexp.MustCompile("(?m)^" + line + "$").Match(output) {
			t.Errorf("hpcc did not report %s", line)
		}
	}
	got := run.functions(t, "i.mpisend", "i.mpireceive", "i.mpibytessent", "i.mpibytesrecv")
	sent := got[total]["i.mpisend"]
	if sent == 0 {
		t.Error("no message was recorded")
	}
	got.expect(t, table{total: exchanges(sent, got[total]["i.mpibytessent"])})
}
