package experiment

// VariableID names a performance variable within one process. Zero is none.
type VariableID uint16

// Variable is one of the MPI library's performance variables (MPI_T).
type Variable struct {
	// Index is the library's number for it, which may differ between processes: match by Name.
	Index int
	Name  string
	// Class is the standard's, in lower case: counter, level, size, percentage, highwatermark,
	// lowwatermark, state, aggregate, timer or generic.
	Class       string
	Description string
}

// View says how many of the messages inside collectives a process could see.
type View uint8

// The views.
const (
	ViewWhole View = iota
	ViewPartial
	ViewMissing
)

// Inside is a process's view of the messages inside collectives.
type Inside struct {
	View View
	// Reason says why the view is not whole.
	Reason string
}
