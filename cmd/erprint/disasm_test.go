package main

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestDisassembly(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the program is in x86-64 assembly for Linux")
	}
	testenv.Program(t, "cc")
	testscript.Run(t, testscript.Params{Dir: "testdata/disasm", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"sample": sampleBinary,
	}})
}

// sampleBinary records, for the binary app, 30 ms at its entry point and 10 ms in a call that ends 9 bytes on.
func sampleBinary(ts *testscript.TestScript, _ bool, _ []string) {
	binary, path := ts.MkAbs("app"), ts.MkAbs("test.1.er")
	info, err := os.Stat(binary)
	ts.Check(err)
	file, err := elf.Open(binary)
	ts.Check(err)
	ts.Check(file.Close())
	now := time.Now()
	ts.Check(experiment.Create(path, experiment.Manifest{Started: now, Settings: experiment.Settings{Interval: time.Millisecond}}))
	log, err := wire.Create(filepath.Join(path, "logs", "app.log"), wire.Options{})
	ts.Check(err)
	log.Process(2, 1, "test", "test", "./app")
	log.Clock(0, 0, uint64(now.UnixNano()))
	object := log.Object(info.Size(), info.ModTime().UnixNano(), binary, nil)
	samples := log.Stream(wire.LaneSamples, wire.OwnRank, 1)
	samples.Sample(30e6, 30e6, 0, log.Frame(0, object, file.Entry))
	samples.Sample(40e6, 10e6, 0, log.Frame(log.Frame(0, object, file.Entry+8), object, file.Entry+10))
	log.Exit(40e6)
	ts.Check(log.Close())
	ts.Check(experiment.Finish(path, experiment.End{Time: now.Add(time.Second)}))
	_, err = experiment.Seal(path)
	ts.Check(err)
}
