package experiment_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

var callers = regexp.MustCompile(`(?m)^(\S+ (?:call \S+|sample) \S+ ).*?(MPI_\w+|cpu=)`)

func bytesByKind(e *experiment.Experiment) map[experiment.OpKind]int64 {
	totals := map[experiment.OpKind]int64{}
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			for cursor := stream.Events(); cursor.Next(); {
				for _, op := range cursor.Event().Ops {
					totals[op.Kind] += op.Bytes
				}
			}
		}
	}
	return totals
}

func TestEveryFormatStaysReadable(t *testing.T) {
	const ranks, steps, messageSize, sumSize = 2, 3, 800, 8
	for name, inner := range map[string]int64{
		"format1/simulated": ranks * sumSize, "format1/openmpi": ranks * sumSize, "format1/mpich": 0, "format1/unsealed": 0,
		"format2/simulated": ranks * sumSize, "format2/openmpi": ranks * sumSize, "format2/hybrid": 0, "format2/python": 0, "format2/unsealed": 0,
	} {
		t.Run(name, func(t *testing.T) {
			stem := "../testdata/" + name
			e := open(t, stem+".er")
			if faults := e.Validate(); len(faults) > 0 || e.Sealed == strings.HasSuffix(name, "unsealed") || e.Sealed && len(e.Warnings)+len(e.Incomplete()) > 0 {
				t.Errorf("sealed %t, faults %v, warnings %q, incomplete %q", e.Sealed, faults, e.Warnings, e.Incomplete())
			}
			totals := bytesByKind(e)
			for kind, want := range map[experiment.OpKind]int64{
				experiment.OpSend: ranks * steps * messageSize, experiment.OpReceive: ranks * steps * messageSize,
				experiment.OpCollective: ranks * sumSize, experiment.OpInnerSend: inner, experiment.OpInnerReceive: inner,
			} {
				if totals[kind] != want {
					t.Errorf("operations of kind %d moved %d bytes, want %d", kind, totals[kind], want)
				}
			}
			played, messages := replay.New(e), 0
			must(t, played.Play(t.Context(), replay.Filter{}, replay.Listener{Message: func(*replay.Message) { messages++ }}))
			if messages != ranks*steps || played.Unpaired > 0 {
				t.Errorf("%d messages, and %d operations that do not pair", messages, played.Unpaired)
			}
			events := text(t, e)
			if !e.Sealed {
				events = callers.ReplaceAllString(events, "$1$2")
			}
			if diff := cmp.Diff(string(readFile(t, stem+".events")), events); diff != "" {
				t.Errorf("events (-want +got):\n%s", diff)
			}
		})
	}
}
