package shell

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// readerFunc lets a test act between erprint's opening of an experiment and its reading of a script.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAJobThatEndsAfterOpeningIsReportedWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.er")
	noError(t, experiment.Create(path, experiment.Manifest{Settings: experiment.Settings{MPI: true}}))
	log, err := wire.Create(filepath.Join(path, "logs", "a.log"), wire.Options{})
	noError(t, err)
	log.Rank(0, 1, "", "")
	site, calls := log.Site(0, "MPI_Barrier"), log.Stream(wire.LaneCalls, wire.OwnRank, 1)
	calls.Call(site, 1, 2)
	endJob := readerFunc(func([]byte) (int, error) {
		calls.Call(site, 3, 4)
		log.Exit(5)
		noError(t, log.Close())
		_, err := experiment.Seal(path)
		noError(t, err)
		return 0, io.EOF
	})
	var out bytes.Buffer
	script := io.MultiReader(endJob, strings.NewReader("printmode csv\nmetrics e.mpicalls\nfunctions\n"))
	noError(t, Run(t.Context(), Console{In: script, Out: &out, Err: io.Discard, Log: zap.NewNop()}, []string{path}))
	if !strings.Contains(out.String(), "\n2,MPI_Barrier\n") {
		t.Errorf("it printed\n%s", &out)
	}
}

func TestAnExperimentThatLeavesAfterOpeningIsNotCalledDamaged(t *testing.T) {
	for _, replaced := range []bool{false, true} {
		path := experimenttest.Build(t, ring(2))
		leave := readerFunc(func([]byte) (int, error) {
			noError(t, os.Rename(path, path+".old"))
			if replaced {
				noError(t, experiment.Create(path, experiment.Manifest{}))
			}
			return 0, io.EOF
		})
		var out bytes.Buffer
		script := io.MultiReader(leave, strings.NewReader("functions\n"))
		err := Run(t.Context(), Console{In: script, Out: &out, Err: io.Discard, Log: zap.NewNop()}, []string{path})
		if err == nil || !strings.Contains(err.Error(), "removed, renamed or replaced") || out.Len() > 0 {
			t.Errorf("replaced %t: %v, and it printed\n%s", replaced, err, &out)
		}
	}
}

func TestDamageOfManyLogsIsOneWarning(t *testing.T) {
	path := experimenttest.Build(t, ring(8))
	for name, data := range filesUnder(t, filepath.Join(path, "logs")) {
		const stopField = 12
		data[stopField] ^= 1
		noError(t, os.WriteFile(filepath.Join(path, "logs", name), data, 0o600))
	}
	_, said, _ := erprint(t, "-functions", path)
	if strings.Count(said, "its header is damaged") != 1 || !strings.Contains(said, "its header is damaged; likewise in 2 more of the logs") {
		t.Errorf("it said\n%s", said)
	}
}
