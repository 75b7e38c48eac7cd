package waiting_test

import (
	"testing"

	"github.com/waitall/waitall/internal/experimenttest"
	"github.com/waitall/waitall/internal/trace"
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
