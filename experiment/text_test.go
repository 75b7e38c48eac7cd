package experiment_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// everything has each kind of event and of operation, as WriteText spells them.
const everything = `settings interval=10ms mpi=true inside=true
job ranks=3 name=j library="Some MPI"
comm 2 members=0 remote=2,1
process rank=0 host=test pid=1000 program=./app exited=true
0.1 call 0.000000001 0.000000002 main@a.c:3>+"f<int>\x1b"@"b c.h":4>MPI_Isend send peer=1 tag=7 bytes=5000000000 request=1.1
0.1 polls 0.000000003 0.000000009 main>MPI_Test count=3 busy=0.000000004
0.1 call 0.000000010 0.000000020 main>MPI_Waitall done request=1.1 receive peer=2 tag=0 bytes=8 request=2.1
0.1 call 0.000000020 0.000000030 main>MPI_Bcast collective comm=2 pattern=root-to-all root=0 bytes=4 inner-send comm=2 peer=2 bytes=4 at=0.000000025
0.1 sample 0.000000005 "<Truncated-stack>">"<Unknown>">grid::solve cpu=0.004000000
0.1 sample 0.000000015 main>MPI_Waitall cpu=0.010000000
0.1 sample 0.000000016 - cpu=0.010000000
0.2 call 0.000000001 0.000000002 worker>MPI_Irecv post peer=any tag=any request=2.1
process rank=1 host=test pid=1001 program=./app exited=false
1.1 unrecorded 0.000000001 0.000000001 send peer=2 tag=1 bytes=0 probe peer=0 tag=7
1.1 call 0.000000002 0.000000003 main>MPI_Startall match peer=0 tag=7 request=1.1 post peer=0 tag=1 request=1.2 post peer=0 tag=2 request=1.3
1.1 call 0.000000004 0.000000005 main>MPI_Waitall failed peer=0 tag=7 request=1.1 cancelled request=1.2 freed request=1.3
1.1 unfinished 2.000000000 main>MPI_Recv comm=2 peer=0 tag=3
process rank=2 host=test pid=1002 program=./app exited=true
2.1 call 0.000000001 0.000000002 main>MPI_Ibcast collective comm=2 pattern=root-to-all root=0 bytes=4 request=1.1
2.1 call 0.000000003 0.000000040 main>MPI_Wait inner-receive comm=2 peer=0 bytes=4 at=0.000000030 request=1.1 done request=1.1
2.1 call 0.000000050 0.000000060 main>MPI_Recv receive peer=1 tag=1 bytes=0
`

func open(t testing.TB, path string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Open(path)
	must(t, err)
	return e
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(t testing.TB, e *experiment.Experiment) string {
	t.Helper()
	var out strings.Builder
	must(t, e.WriteText(&out))
	return out.String()
}

func TestTextRoundTrip(t *testing.T) {
	path := t.TempDir() + "/test.er"
	must(t, experimenttest.WriteUnsealed(path, everything))
	for seals := range 3 {
		e := open(t, path)
		if diff := cmp.Diff(everything, text(t, e)); diff != "" {
			t.Errorf("after %d seals (-want +got):\n%s", seals, diff)
		}
		if faults := e.Validate(); len(faults) > 0 || len(e.Warnings) != max(1-seals, 0) || e.Sealed != (seals > 0) {
			t.Errorf("after %d seals: faults %v, warnings %v, sealed %t", seals, faults, e.Warnings, e.Sealed)
		}
		_, err := experiment.Seal(path)
		must(t, err)
	}
}

func TestValidateRequests(t *testing.T) {
	const start = "0 call 1 2 MPI_Isend send peer=0 request=a\n"
	for ending, want := range map[string]string{
		"done request=a done request=a": "request 1.1 ends twice",
		"receive peer=0 request=a":      `request 1.1 starts with "send" and ends with "receive"`,
	} {
		faults := open(t, experimenttest.Build(t, start+"0 call 3 4 MPI_Wait "+ending)).Validate()
		if len(faults) != 1 || !strings.Contains(faults[0].Error(), want) {
			t.Errorf("%s: got %v, want %s", ending, faults, want)
		}
	}
}
