package report

import (
	"fmt"
	"path/filepath"

	"github.com/waitall/waitall/experiment"
)

// Grouping is what the rows of a list stand for.
type Grouping struct {
	title  string
	nameOf func(experiment.Frame) string
}

// The groupings.
var (
	ByFunction = Grouping{"Functions", functionName}
	ByLine     = Grouping{"Lines", lineName}
	ByObject   = Grouping{"Objects", objectName}
)

func lineName(frame experiment.Frame) string {
	if frame.Line == 0 {
		return frame.Function
	}
	return fmt.Sprintf(`%s, line %d in "%s"`, frame.Function, frame.Line, filepath.Base(frame.File))
}

func objectName(frame experiment.Frame) string {
	switch {
	case frame.MPI:
		return "<MPI>"
	case frame.Object == "":
		return experiment.UnknownFunction
	}
	return filepath.Base(frame.Object)
}
