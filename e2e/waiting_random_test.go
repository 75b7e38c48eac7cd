package e2e

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
)

func expectMention(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("nothing like %s in:\n%s", pattern, text)
	}
}

// runLength returns the seconds from the start of the first call to the end of the last.
func runLength(t *testing.T, run *recording) float64 {
	t.Helper()
	start, end := time.Duration(math.MaxInt64), time.Duration(0)
	for _, process := range run.open(t).Processes {
		for _, stream := range process.Streams {
			for cursor := stream.Events(); cursor.Next(); {
				// A sample may fall before the first call or after the last.
				if event := cursor.Event(); event.Kind != experiment.Sample {
					start, end = min(start, event.Start), max(end, event.End)
				}
			}
		}
	}
	return (end - start).Seconds()
}

// expectWaitingLaws checks what holds for any whole run, however its times fell.
func expectWaitingLaws(t *testing.T, run *recording) {
	t.Helper()
	const rounding = 5e-9
	got := run.functions(t, "i.mpitime", "i.mpiwait", "i.mpiwork", "i.mpilatesender", "i.mpilatereceiver",
		"i.mpicollwait", "i.mpidelay", "i.critpath")
	for name, row := range got {
		wait := row["i.mpiwait"]
		kinds := row["i.mpilatesender"] + row["i.mpilatereceiver"] + row["i.mpicollwait"]
		if wait > row["i.mpitime"] || math.Abs(wait+row["i.mpiwork"]-row["i.mpitime"]) > rounding || math.Abs(wait-kinds) > rounding {
			t.Errorf("the times of %s do not add up: %v", name, row)
		}
		for metric, value := range row {
			if value < 0 {
				t.Errorf("%s: %s is %g", name, metric, value)
			}
		}
	}
	wait := got[total]["i.mpiwait"]
	if wait == 0 {
		t.Error("no rank waited")
	}
	got.between(t, total, "i.mpidelay", wait-rounding, wait+rounding)
	length := runLength(t, run)
	got.between(t, total, "i.critpath", length-rounding, length+rounding)

	run.report(t, "-verify")
	messages := run.rows(t, "-messages")
	if sent := run.functions(t, "e.mpisend")[total]["e.mpisend"]; float64(len(messages)) != sent {
		t.Errorf("%d messages are listed, of %g sent", len(messages), sent)
	}
	for _, m := range messages {
		if number(t, m["receive_time"]) < number(t, m["send_time"]) {
			t.Fatalf("a message arrives before it leaves: %v", m)
		}
	}
}

func TestWaitingLawsSimulated(t *testing.T) {
	t.Parallel()
	interpreter := compileGo(t, "interpreter")
	for i := range 12 {
		c := randomCase{seed: uint64(200 + i), ranks: 2 + i%7, rounds: 20 + 5*i}
		t.Run(fmt.Sprintf("seed %d on %d ranks", c.seed, c.ranks), func(t *testing.T) {
			program := saveProgram(t, randomProgram(c.seed, c.ranks, c.rounds))
			expectWaitingLaws(t, record(t, "-np", strconv.Itoa(c.ranks), "--", interpreter, program))
		})
	}
}

func TestWaitingLawsOnRealMPI(t *testing.T) {
	const seed, ranks, rounds = 4, 2, 40
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := saveProgram(t, randomProgram(seed, ranks, rounds))
		expectWaitingLaws(t, mpi.record(t, ranks, mpi.compile(t, "interpreter.c"), program))
	})
}
