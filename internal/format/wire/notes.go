package wire

// FailureNote begins the note of a simulated job that a deadlock or an error ended. The cause follows.
const FailureNote = "the simulated job ended early: "

// SamplingNote begins a recorder's note that some or all clock samples are lost. The cause follows.
const SamplingNote = "CPU time is missing: "

// NoteKind says what a note tells, so that readers need not look at its words.
type NoteKind uint64

// The kinds of note. A reader takes one that it does not know as plain.
const (
	NotePlain NoteKind = iota
	// NoteSampling says that some or all clock samples are lost.
	NoteSampling
	// NoteFailure says that a deadlock or an error ended a simulated job.
	NoteFailure
	// NoteUnnamed says that no file of an object was found.
	NoteUnnamed
)

// Note is a warning for the reader of reports.
type Note struct {
	Kind NoteKind
	Text string
	// Object is the one that the note is about, or zero.
	Object uint64
}

// Record encodes the note.
func (n Note) Record() []byte {
	return fields{}.strings(n.Text).numbers(uint64(n.Kind), n.Object).record(KindNote)
}

// SamplesLost notes why some or all clock samples are lost.
func (l *Log) SamplesLost(cause string) {
	l.define(Note{Kind: NoteSampling, Text: SamplingNote + cause}.Record())
}

// JobFailed notes the deadlock or error that ended a simulated job.
func (l *Log) JobFailed(cause string) {
	l.define(Note{Kind: NoteFailure, Text: FailureNote + cause}.Record())
}
