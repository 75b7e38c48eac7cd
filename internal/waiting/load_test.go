package waiting_test

import (
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/experimenttest"
	"github.com/waitall/waitall/internal/trace"
)

func traceOfText(t testing.TB, text string) *trace.Trace {
	t.Helper()
	e, err := experiment.Open(experimenttest.Build(t, text))
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := trace.Load(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}
