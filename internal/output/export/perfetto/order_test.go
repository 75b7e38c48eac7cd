package perfetto_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestEveryMessageOfARandomRunIsOneArrow(t *testing.T) {
	for seed := range uint64(6) {
		text, exchanges := experimenttest.Random{Seed: seed, Ranks: 4, Steps: 100}.Text()
		subject := open(t, text)
		subject[0].BatchSize = int(seed)
		subject.Narrow(run.Selection{{0, 2}}, run.Scope{}, run.FrameView{})
		var want []string
		for _, e := range exchanges {
			if e.From < 3 && e.To < 3 {
				want = append(want, fmt.Sprintf("rank %d %v -> rank %d %v", e.From, e.Sent, e.To, e.Received))
			}
		}
		slices.Sort(want)
		expect(t, slices.Sorted(slices.Values(shown(t, subject).arrows)), want...)
	}
}

func TestCallsAtOneTimeKeepTheirOrderWhileTheirMessagesTravel(t *testing.T) {
	v := shown(t, open(t, `
0 call 1ms 1ms a>MPI_Send send peer=1 tag=1
0 call 1ms 1ms b>MPI_Send send peer=1 tag=2
0 call 1ms 1ms c>MPI_Send send peer=1 tag=3
0 call 1ms 2ms d>MPI_Wtime
1 call 5ms 6ms e>MPI_Recv receive peer=0 tag=3
1 call 7ms 8ms e>MPI_Recv receive peer=0 tag=1`))
	expect(t, v.lines["rank 0"],
		"1ms begin MPI_Send a>MPI_Send send((peer=1 tag=1 bytes=0))", "1ms end",
		"1ms begin MPI_Send b>MPI_Send send((peer=1 tag=2 bytes=0))", "1ms end",
		"1ms begin MPI_Send c>MPI_Send send((peer=1 tag=3 bytes=0))", "1ms end", "1ms begin MPI_Wtime d>MPI_Wtime", "2ms end")
	expect(t, v.arrows, "rank 0 1ms -> rank 1 6ms", "rank 0 1ms -> rank 1 8ms")
}

func TestTracksAreShownByThreadWhicheverBeginsFirst(t *testing.T) {
	expect(t, shown(t, open(t, `
0.2 call   1ms 2ms a>MPI_Wtime
0   sample 3ms a
0   call   4ms 5ms a>MPI_Send send peer=0 bytes=1`)).tracks,
		"run/rank 0", "rank 0/rank 0 bytes sent", "rank 0/rank 0 samples", "rank 0/rank 0 thread 2")
}

func TestOtherProcessesHaveTheirSamplesShown(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.er")
	check(t, experiment.Create(path, experiment.Manifest{}))
	// A script starts an MPI program, which starts a child. Each is sampled 1µs after the last.
	for i, program := range []string{"/bin/script", "app", "child"} {
		log, err := wire.Create(filepath.Join(path, "logs", fmt.Sprint(i, ".log")), wire.Options{})
		check(t, err)
		log.Process(10+i, []int{1, 5, 11}[i], "host", "clock", program)
		if log.Clock(uint64(1000*i), uint64(1000*i), 0); program == "app" {
			log.Rank(0, 1, "", "")
		}
		log.Stream(wire.LaneSamples, wire.OwnRank, 1).Sample(uint64(1000*i), 1, 0, 0)
		check(t, log.Close())
	}
	e, err := experiment.Open(path)
	check(t, err)
	v := shown(t, report.Subject{run.New(e)})
	expect(t, v.tracks, "run/rank 0", "rank 0/rank 0 samples", "rank 0/rank 0 thread 2 samples",
		"run/script (process 10)", "script (process 10)/script (process 10) samples")
	for track, at := range map[string]string{"script (process 10) samples": "0s", "rank 0 samples": "1µs", "rank 0 thread 2 samples": "2µs"} {
		if lines := v.lines[track]; len(lines) != 1 || lines[0][:len(at)] != at {
			t.Errorf("%s has %q, want a sample at %s", track, lines, at)
		}
	}
}
