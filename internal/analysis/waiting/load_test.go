package waiting_test

import (
	"testing"

	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func traceOfText(t testing.TB, text string) *trace.Trace {
	t.Helper()
	e := experimenttest.Open(t, text)
	loaded, err := trace.Load(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}
