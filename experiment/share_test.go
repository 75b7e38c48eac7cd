package experiment_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAShareTouchesOnlyItsOwnLogs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.er")
	must(t, experimenttest.WriteUnsealed(path, "job ranks=3\n0 call 1ms 2ms main>MPI_Barrier"))
	logs := filepath.Join(path, "logs")
	for _, draft := range []string{".job000-rank0.sealed12", ".job000-rank1.sealed34"} {
		must(t, os.WriteFile(filepath.Join(logs, draft), nil, 0o600))
	}
	must(t, os.Remove(handoff.Marker(path, open(t, path).Manifest.ID)))
	share := experiment.Share{Number: 0, Of: 2}
	_, err := experiment.SealShare(path, share)
	must(t, err)
	entries, err := os.ReadDir(logs)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if want := []string{".job000-rank1.sealed34", "job000-rank0.sealed", "job000-rank1.log", "job000-rank2.sealed"}; !slices.Equal(names, want) {
		t.Errorf("the logs are %q, want %q", names, want)
	}
	e, err := experiment.OpenShare(path, share)
	must(t, err)
	if len(e.Processes) != 2 || e.Processes[0].Rank != 0 || e.Processes[1].Rank != 2 || len(e.Warnings) > 0 {
		t.Errorf("the share has %d processes, and warns of %q", len(e.Processes), e.Warnings)
	}
	if listed := open(t, path).Manifest.Logs; len(listed) != 3 {
		t.Errorf("the manifest lists %q, want all three logs", listed)
	}
}
