package shell

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

// hostile would retitle a terminal and clear it, by 7-bit and 8-bit controls.
const hostile = "\x1b]0;x\a\x1b[2J\u009b2J\r"

// writeHostile makes an experiment with escapes in every string, and with a pipe for its sources and binary.
func writeHostile(t *testing.T, path, pipe string) {
	t.Helper()
	noError(t, experiment.Create(path, experiment.Manifest{
		Version: hostile, Command: []string{hostile}, Directory: hostile, Host: hostile, Notes: []string{hostile},
		Logs:     []string{"../../" + hostile},
		Settings: experiment.Settings{Interval: time.Millisecond, MPI: true, Inside: true, Variables: true},
	}))
	for rank := range 2 {
		log, err := wire.Create(filepath.Join(path, "logs", hostile+string(rune('0'+rank))+".log"), wire.Options{})
		noError(t, err)
		log.Process(rank, 1, hostile, hostile, hostile)
		log.Clock(0, 0, 0)
		log.Rank(rank, 3, hostile, hostile)
		log.Note(hostile)
		log.Inside(1, hostile)
		object := log.Object(0, 0, pipe, nil)
		log.Symbol(object, 1, 1, 1, []wire.Level{{Function: "f" + hostile, Linkage: hostile, File: pipe, Line: 1}})
		frame := log.Frame(log.Frame(0, object, 2), object, 1)
		site, comm := log.Site(frame, "MPI_"+hostile), log.Comm(wire.WorldKey, []int32{0, 1, 2}, nil)
		calls := log.Stream(wire.LaneCalls, wire.OwnRank, 1)
		calls.Reading(log.Variable(1, "v"+hostile, hostile, hostile), 0, 1)
		calls.Send(comm, 1, 0, 8)
		calls.Call(site, 1e6, 2e6)
		calls.Collective(comm, wire.PatternAllToAll, wire.None, 8)
		calls.Call(site, 3e6+1e9*uint64(rank), 2e9)
		calls.Enter(site, 3e9, comm, 0, 0)
		log.Stream(wire.LaneSamples, wire.OwnRank, 1).Sample(5, 1e6, 0, frame)
		noError(t, log.Close())
	}
	noError(t, errors.Join(
		experiment.Finish(path, experiment.End{Signal: hostile}),
		os.WriteFile(filepath.Join(path, defaultsName), []byte("outfile x\nhtml x\nscript x\nappendfile x\nperfetto x\n"+hostile), 0o600)))
}

func TestStrangersExperimentCannotAct(t *testing.T) {
	root := t.TempDir()
	path, pipe := filepath.Join(root, "a.er"), filepath.Join(root, hostile+".c")
	noError(t, syscall.Mkfifo(pipe, 0o600))
	writeHostile(t, path, pipe)
	t.Setenv("HOME", t.TempDir())
	t.Chdir(path) // so that its defaults are read
	before := filesUnder(t, root)
	function := "f" + hostile
	reports := [][]string{{"-source", function}, {"-disasm", function}, {"-fsingle", function}, {"-csingle", function}, {"-pvar", "v" + hostile},
		{"-source", "absent"}, {"-html", filepath.Join(t.TempDir(), "a.html")}}
	for name := range strings.FieldsSeq(`functions lines objects pcs ranks threads thread_list header overview statistics status events
		callers-callees calltree fsummary collectives diagnose balance efficiency matrix sizes messages verify pvars experiment_list
		object_list describe metric_list`) {
		reports = append(reports, []string{"-" + name})
	}
	for _, report := range reports {
		for _, mode := range []string{"text", "csv", "json"} {
			printed, said, _ := erprint(t, append(append([]string{"-printmode", mode}, report...), ".")...)
			for line := range strings.Lines(printed + said) {
				if strings.ContainsAny(line, "\x1b\a\u009b") {
					t.Errorf("%q as %s printed %q", report, mode, line)
					break
				}
			}
			if !strings.Contains(said, "not allowed in") {
				t.Errorf("%q as %s did not refuse the defaults: %s", report, mode, said)
			}
		}
	}
	if !reflect.DeepEqual(filesUnder(t, root), before) {
		t.Error("reading changed the files")
	}
}
