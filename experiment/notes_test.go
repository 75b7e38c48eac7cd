package experiment

import (
	"testing"

	"github.com/waitall/waitall/internal/format/wire"
)

func TestOnlyNotesWithoutAKindAreKnownByTheirWords(t *testing.T) {
	d := definitions{objects: map[uint64]object{4: {path: "/app"}, 5: {path: "/app2"}}}
	for _, want := range []wire.Note{
		{Text: "CPU time is missing: why", Kind: wire.NoteSampling},
		{Text: "the simulated job ended early: why", Kind: wire.NoteFailure},
		{Text: "no function names for /app2: why", Kind: wire.NoteUnnamed, Object: 5},
		{Text: "anything else"},
	} {
		textAlone := append([]byte{byte(len(want.Text))}, want.Text...)
		if got := d.readNote(&fieldReader{data: textAlone}); got != want {
			t.Errorf("format 1: got %+v, want %+v", got, want)
		}
		plain := wire.Note{Text: want.Text}
		if _, err := parseDefinitions(plain.Record(), d.keep); err != nil || d.notes[len(d.notes)-1] != plain {
			t.Errorf("got %+v and %v, want %+v", d.notes, err, plain)
		}
	}
}
