package experiment_test

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestFormat1GainsNamesLater(t *testing.T) {
	source, program := filepath.Join(t.TempDir(), "app.c"), filepath.Join(t.TempDir(), "app")
	must(t, os.WriteFile(source, []byte("\nint main(void) { return 0; }\n"), 0o600))
	must(t, exec.CommandContext(t.Context(), testenv.Program(t, "cc"), "-g", "-Wl,--build-id=0x01020304", "-o", program, source).Run())
	file, err := elf.Open(program)
	must(t, err)
	symbols, err := file.Symbols()
	must(t, err)
	must(t, file.Close())
	entry := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" })]

	// The log has a symbol and does not say how good it is, as that format's sealing left it.
	path := create(t)
	log := newLog(t, path, "a", wire.Options{})
	log.Rank(0, 1, "", "")
	object := log.Object(0, 0, "/gone/app", []byte{1, 2, 3, 4})
	log.Symbol(object, entry.Value, entry.Value, entry.Size, []wire.Level{{Function: "<static>@0x1 (<app>)"}})
	log.Stream(wire.LaneCalls, wire.OwnRank, 1).Call(log.Site(log.Frame(0, object, entry.Value), "MPI_Barrier"), 1, 2)
	must(t, log.Close())
	raw := filepath.Join(path, "logs", "a.log")
	data := readFile(t, raw)
	binary.LittleEndian.PutUint32(data[len(wire.LogHeader{}.Magic):], 1)
	must(t, os.WriteFile(raw, data, 0o600))
	_, err = experiment.Seal(path)
	must(t, err)

	isNamed := func(e *experiment.Experiment) bool {
		cursor := e.Processes[0].Streams[0].Events()
		cursor.Next()
		caller := e.Leaf(e.Parent(cursor.Event().Stack))[0]
		return caller.Function == "main" && caller.Line == 2
	}
	search := experiment.Search{Files: []string{program}}
	before := open(t, path)
	searched, err := before.WithNames(search)
	must(t, err)
	must(t, experiment.StoreNames(path, experiment.Share{Of: 1}, search))
	must(t, os.Remove(program))
	if stored := open(t, path); isNamed(before) || !isNamed(searched) || !isNamed(stored) {
		t.Errorf("named at first: %t, by a search: %t, once stored: %t", isNamed(before), isNamed(searched), isNamed(stored))
	}
}
