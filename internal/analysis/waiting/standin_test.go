package waiting_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/waiting"
)

// Rank 1 computes for 2 ms before each of ten sends, and only two of those steps hold a sample.
func TestStepsShorterThanTheIntervalAreBlamedOnTheirCode(t *testing.T) {
	var text strings.Builder
	text.WriteString("1 call 0ms 0ms main>MPI_Send send peer=0\n0 call 0ms 0ms main>MPI_Recv receive peer=1\n")
	for at := 2; at <= 20; at += 2 {
		fmt.Fprintf(&text, "1 call %dms %[1]dms main>MPI_Send send peer=0\n", at)
		fmt.Fprintf(&text, "0 call %dms %dms main>MPI_Recv receive peer=1\n", at-2, at)
	}
	text.WriteString("1 sample 9ms main>force cpu=10ms\n1 sample 19ms main>force cpu=10ms\n")
	loaded := traceOfText(t, text.String())
	blamed := map[string]time.Duration{}
	for blame, length := range waiting.Delay(loaded, waiting.Find(loaded)) {
		blamed[loaded.Experiment.Leaf(blame.Culprit.Stack)[0].Function] += length
	}
	if len(blamed) != 1 || blamed["force"] != 20*time.Millisecond {
		t.Errorf("got %v, want 20ms on force", blamed)
	}
}
