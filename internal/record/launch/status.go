package launch

import (
	"errors"
	"fmt"
)

// The exit statuses that are collect's own, as env and timeout use them.
const (
	StatusUsage         = 2
	StatusFailure       = 125
	StatusNotExecutable = 126
	StatusNotFound      = 127
)

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// Errorf returns an error for which collect exits with the given status.
func Errorf(status int, format string, arguments ...any) error {
	return statusError{fmt.Errorf(format, arguments...), status}
}

// StatusOf returns the exit status for an error of Run or Errorf.
func StatusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	return StatusFailure
}
