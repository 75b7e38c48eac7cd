package experimenttest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/format/wire"
)

// variable is a performance variable that every rank of a job defines.
type variable struct {
	label, name, class, description string
	index                           int
}

// inside is a view of the messages inside collectives, for some ranks or, with none, for all.
type inside struct {
	view   wire.View
	reason string
	ranks  []int32
}

var views = map[string]wire.View{"": wire.ViewWhole, "whole": wire.ViewWhole, "partial": wire.ViewPartial, "missing": wire.ViewMissing}

func (j *job) addVariable(c clause) {
	label := c.arguments[0]
	j.variables = append(j.variables, variable{
		label: label, name: cmp.Or(c.values["name"], label), class: cmp.Or(c.values["class"], "counter"),
		description: c.values["description"], index: int(c.number("index", int64(len(j.variables)))),
	})
}

func (j *job) addInside(c clause) {
	view, known := views[c.values["view"]]
	if !known {
		c.line.fail("%q is not a view", c.values["view"])
	}
	j.views = append(j.views, inside{view, c.values["reason"], c.ranks("ranks")})
}

func (w *rankWriter) defineLibrary() {
	for _, v := range w.job.variables {
		w.log.Variable(v.index, v.name, v.class, v.description)
	}
	for _, v := range w.job.views {
		if len(v.ranks) == 0 || slices.Contains(v.ranks, w.rank) {
			w.log.Inside(v.view, v.reason)
		}
	}
}

// variable returns the identifier of the variable that op names. They count from 1, in order.
func (w *rankWriter) variable(op clause) uint32 {
	index := slices.IndexFunc(w.job.variables, func(v variable) bool { return v.label == op.values["variable"] })
	if index < 0 {
		op.line.fail("there is no variable %q", op.values["variable"])
	}
	return uint32(index + 1)
}

func (c clause) value() float64 {
	value, err := strconv.ParseFloat(c.values["value"], 64)
	if err != nil {
		c.line.fail("%q is not a value", c.values["value"])
	}
	return value
}
