package report

import (
	"strings"
	"time"
)

// Narrowing words the selections and filters in force, as the titles of reports do, or is empty.
func (s Subject) Narrowing() string { return strings.TrimSpace(s.selectionCaveat()) }

// SampleInterval returns the interval by which a diff judges sampling noise.
func (s Side) SampleInterval() time.Duration { return s.longestInterval() }
