package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/waitall/waitall/experiment"
)

func TestPlacementStaysShortForThousandsOfRanks(t *testing.T) {
	e := &experiment.Experiment{}
	for rank := range 4096 {
		place := &experiment.Placement{Cores: []int{rank / 2048}, HostCores: 64, Threads: 4, PeakMemory: 2 << 20}
		e.Processes = append(e.Processes, &experiment.Process{Rank: experiment.Rank(rank), Host: fmt.Sprint("n", rank/64), Exited: true, Placement: place})
	}
	e.Processes[7].Placement.PeakMemory, e.Processes[7].Placement.Quota = 3<<30, 1.5
	want := []Fact{
		{"Placed on", "n0 (ranks 0-63); n1 (ranks 64-127); n2 (ranks 128-191); n3 (ranks 192-255); and 60 more"},
		{"Cores", "0 of 64 (ranks 0-2047); 1 of 64 (ranks 2048-4095)"},
		{"Threads", "4"},
		{"CPU quota", "none (ranks 0-6,8-4095); 1.5 cores (rank 7)"},
		{"Peak memory", "2.00 MiB (rank 0) to 3.00 GiB (rank 7)"},
	}
	if got := placementFacts(e); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
