package experiment_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func unsealed(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.er")
	must(t, experimenttest.WriteUnsealed(path, everything))
	return path
}

func seal(t testing.TB, path string) {
	t.Helper()
	_, err := experiment.Seal(path)
	must(t, err)
}

func expectEverything(t *testing.T, path string) {
	t.Helper()
	if e := open(t, path); text(t, e) != everything || len(e.Validate()) > 0 {
		t.Errorf("%s has faults %v, and holds\n%s", path, e.Validate(), text(t, e))
	}
}

func logNames(t *testing.T, path string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(path, "logs"))
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

var sealedNames = []string{"job000-rank0.sealed", "job000-rank1.sealed", "job000-rank2.sealed"}

// A copy taken between two steps is what a kill there would leave, temporary files included.
func TestKillAtEachStepOfSealing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // One log at a time, so that nothing moves during a copy.
	path, folder := unsealed(t), t.TempDir()
	var kills []string
	t.Run("sealing", func(t *testing.T) {
		experiment.AtSealingSteps(t, func() {
			kills = append(kills, filepath.Join(folder, strconv.Itoa(len(kills))))
			if err := os.CopyFS(kills[len(kills)-1], os.DirFS(path)); err != nil {
				t.Error(err)
			}
		})
		seal(t, path)
	})
	if want := 3*3 + 1; len(kills) != want {
		t.Errorf("%d steps, want %d", len(kills), want)
	}
	for _, left := range kills {
		expectEverything(t, left)
		seal(t, left)
		expectEverything(t, left)
		if names := logNames(t, left); !slices.Equal(names, sealedNames) || len(open(t, left).Manifest.Logs) != 3 {
			t.Errorf("sealing %s again left %q", left, names)
		}
	}
}

func TestRawLogOutlivesASpoiltSealedOne(t *testing.T) {
	foreign := readFile(t, filepath.Join(experimenttest.Build(t, "0 call 1 2 MPI_Init"), "logs", sealedNames[0]))
	for _, spoil := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func([]byte) []byte { return foreign },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return append(data[:len(data)-1], ^data[len(data)-1]) },
	} {
		path := unsealed(t)
		stem := filepath.Join(path, "logs", "job000-rank0")
		raw := readFile(t, stem+".log")
		seal(t, path)
		must(t, os.WriteFile(stem+".log", raw, 0o600))
		must(t, os.WriteFile(stem+".sealed", spoil(readFile(t, stem+".sealed")), 0o600))
		seal(t, path)
		expectEverything(t, path)
	}
}

func TestSealingStaysInsideTheExperiment(t *testing.T) {
	victim, path := unsealed(t), create(t)
	before := logNames(t, victim)
	must(t, os.RemoveAll(filepath.Join(path, "logs")))
	must(t, os.Symlink(filepath.Join(victim, "logs"), filepath.Join(path, "logs")))
	if _, err := experiment.Seal(path); err == nil || !slices.Equal(logNames(t, victim), before) {
		t.Errorf("sealing through a link gave %v, and left %q", err, logNames(t, victim))
	}
}
