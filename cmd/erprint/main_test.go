package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"erprint": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// record TEXT EXPERIMENT
		"record": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(experimenttest.Write(ts.MkAbs(args[1]), ts.ReadFile(args[0])))
		},
		// status N COMMAND...
		"status": func(ts *testscript.TestScript, _ bool, args []string) {
			err := ts.Exec(args[1], args[2:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || fmt.Sprint(exit.ExitCode()) != args[0] {
				ts.Fatalf("got %v, want status %s", err, args[0])
			}
		},
		// showprofile FILE
		"showprofile": func(ts *testscript.TestScript, _ bool, args []string) {
			data, err := os.ReadFile(ts.MkAbs(args[0]))
			ts.Check(err)
			p, err := profile.ParseData(data)
			ts.Check(err)
			_, err = fmt.Fprint(ts.Stdout(), p)
			ts.Check(err)
		},
	}})
}
