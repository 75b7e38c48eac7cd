package experiment

import (
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/format/wire"
)

// unnamedNote starts the note about an object of which no file was found. The path and a colon follow.
const unnamedNote = "no function names for "

func (d *definitions) readNote(r *fieldReader) wire.Note {
	text := r.string()
	if len(r.data) > 0 {
		return wire.Note{Text: text, Kind: wire.NoteKind(r.number()), Object: r.number()}
	}
	// In format 1 a note is text alone, and its first words stand for its kind.
	switch rest, unnamed := strings.CutPrefix(text, unnamedNote); {
	case strings.HasPrefix(text, wire.SamplingNote):
		return wire.Note{Text: text, Kind: wire.NoteSampling}
	case strings.HasPrefix(text, wire.FailureNote):
		return wire.Note{Text: text, Kind: wire.NoteFailure}
	case unnamed:
		for id, file := range d.objects {
			if strings.HasPrefix(rest, file.path+": ") {
				return wire.Note{Text: text, Kind: wire.NoteUnnamed, Object: id}
			}
		}
	}
	return wire.Note{Text: text}
}

// dropSolvedProblems removes the notes about files that have been found since.
func (d *definitions) dropSolvedProblems() {
	found := map[string]bool{}
	for id, detail := range d.details {
		if detail.Symbols > 0 {
			found[d.objects[id].path] = true
		}
	}
	d.notes = slices.DeleteFunc(d.notes, func(n wire.Note) bool { return n.Kind == wire.NoteUnnamed && found[d.objects[n.Object].path] })
}

func (e *Experiment) addNote(note wire.Note) {
	e.Warnings = append(e.Warnings, note.Text)
	if note.Kind != wire.NotePlain {
		e.notes[note.Kind] = append(e.notes[note.Kind], note.Text)
	}
}

// Unnamed returns those of the Warnings that a search could lift: the objects of which no file was found.
func (e *Experiment) Unnamed() []string { return distinct(slices.Clone(e.notes[wire.NoteUnnamed])) }

// SamplingFailure returns the one of the Warnings that says why the ranks have no clock samples at
// all. It is empty if they have some, or if the run was merely short, so that zero is its CPU time.
func (e *Experiment) SamplingFailure() string {
	reasons := e.notes[wire.NoteSampling]
	if len(reasons) == 0 {
		return ""
	}
	for _, process := range e.Processes {
		if slices.ContainsFunc(process.Streams, func(s *Stream) bool { return s.Samples && s.Events().Next() }) {
			return ""
		}
	}
	return reasons[0]
}
