package simrecord

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/sim"
)

// Sampling returns what the settings ask of performance variables, or nil. It notes each unknown name in the log.
func (r *Recorder) Sampling(settings handoff.Settings) *sim.Sampling {
	if !settings.Pvars || !r.calls {
		return nil
	}
	sampling, unknown := &sim.Sampling{Interval: settings.PvarInterval}, slices.Clone(settings.PvarNames)
	for index, variable := range sim.Variables {
		namesIt := func(name string) bool { return strings.EqualFold(name, variable.Name) }
		if len(settings.PvarNames) == 0 || slices.ContainsFunc(settings.PvarNames, namesIt) {
			sampling.Indices = append(sampling.Indices, index)
		}
		unknown = slices.DeleteFunc(unknown, namesIt)
	}
	for _, name := range unknown {
		r.log.Note(fmt.Sprintf("the simulated runtime has no performance variable named %q", name))
	}
	return sampling
}

// variable returns a variable's identifier in the log, defining it at its first use.
func (r *Recorder) variable(index int) uint32 {
	if r.variables[index] == 0 {
		v := sim.Variables[index]
		r.variables[index] = r.log.Variable(index, v.Name, v.Class, v.Description)
	}
	return r.variables[index]
}

func (r *rankRecorder) Reading(index, comm int, value float64) {
	r.calls.Reading(r.job.variable(index), uint32(comm), value)
}

func (r *rankRecorder) Inactive(index int) { r.calls.Inactive(r.job.variable(index)) }
