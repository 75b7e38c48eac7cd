package sim

import (
	"slices"
	"time"
)

// Sampling asks that observers be told of performance variables as calls end.
type Sampling struct {
	Indices  []int         // of the variables
	Interval time.Duration // the least virtual time between a rank's samples
}

// sampler tells one rank's observer how its variables change.
type sampler struct {
	due    time.Duration
	comms  []sampledComm // the world first, which also stands for no communicator
	inGaps [variableCount]bool
}

// sampledComm holds what the observer was last told of a communicator's variables.
type sampledComm struct {
	*Comm
	values [variableCount]float64
	told   [variableCount]bool
}

// sampleVariables adds the changes to the current call, if a sample is due. MPI_Finalize always has one.
func (r *Rank) sampleVariables() {
	s, sampling := r.sampler, r.job.config.Sampling
	if r.job.err != nil || r.clock < s.due && r.call.Function != "MPI_Finalize" {
		return
	}
	s.due = r.clock + sampling.Interval
	r.catchUp()
	s.comms = slices.DeleteFunc(s.comms, func(c sampledComm) bool { return c.freed })
	count := r.VariableCount()
	for _, index := range sampling.Indices {
		switch {
		case index >= count:
		case r.offers(index):
			s.reportValues(index, r.observer)
		case !s.inGaps[index]:
			s.inGaps[index] = true
			r.observer.Inactive(index)
		}
	}
}

// reportValues reports the values that are new, and after a gap all of them.
func (s *sampler) reportValues(index int, observer Observer) {
	comms, bound := s.comms, Variables[index].BoundToComm
	if !bound {
		comms = comms[:1]
	}
	for i := range comms {
		c := &comms[i]
		value := c.valueOf(index)
		if c.told[index] && value == c.values[index] && !s.inGaps[index] {
			continue
		}
		c.values[index], c.told[index] = value, true
		id := 0
		if bound {
			id = c.group.id
		}
		observer.Reading(index, id, value)
	}
	s.inGaps[index] = false
}
