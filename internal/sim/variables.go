package sim

import (
	"errors"
	"fmt"
	"slices"
)

// ErrInactiveVariable says that a performance variable keeps its index, but is not available now.
var ErrInactiveVariable = errors.New("the performance variable is inactive")

// Variable describes a performance variable.
type Variable struct {
	Name, Class, Description string
	BoundToComm              bool
}

// The indices of the variables. A rank has those from firstOfAlgorithms on once it has used an algorithm.
const (
	unexpectedLength = iota
	postedLength
	eagerSends
	rendezvousSends
	binomialBcasts
	linearBcasts
	doublingAllreduces
	ringAllreduces
	variableCount

	firstOfAlgorithms = binomialBcasts
)

// Variables describes every variable that a rank can have, by index.
var Variables = [variableCount]Variable{
	unexpectedLength:   {"unexpected_queue_length", "level", "Messages that have arrived and that no receive has taken", true},
	postedLength:       {"posted_queue_length", "level", "Receives that no send has matched", true},
	eagerSends:         {"eager_sends", "counter", "The program's sends that leave at once", false},
	rendezvousSends:    {"rendezvous_sends", "counter", "The program's sends that wait for their receive", false},
	binomialBcasts:     {"bcast_binomial_calls", "counter", "Broadcasts by a binomial tree", false},
	linearBcasts:       {"bcast_linear_calls", "counter", "Broadcasts in which the root sends to each rank", false},
	doublingAllreduces: {"allreduce_doubling_calls", "counter", "Allreduces by recursive doubling", false},
	ringAllreduces:     {"allreduce_ring_calls", "counter", "Allreduces round a ring", false},
}

// variables is the state of one rank's variables.
type variables struct {
	counts      [variableCount]uint64 // of those that are counters
	deactivated [variableCount]bool
}

// selects reports whether a variable is in use, which that of an algorithm not chosen never is.
func (a Algorithms) selects(index int) bool {
	switch index {
	case binomialBcasts, linearBcasts:
		return a.LinearBcast == (index == linearBcasts)
	case doublingAllreduces, ringAllreduces:
		return a.RingAllreduce == (index == ringAllreduces)
	}
	return true
}

// VariableCount is MPI_T_pvar_get_num.
func (r *Rank) VariableCount() int {
	if slices.Max(r.variables.counts[firstOfAlgorithms:]) == 0 {
		return firstOfAlgorithms
	}
	return variableCount
}

func (r *Rank) offers(index int) bool {
	return !r.variables.deactivated[index] && r.job.config.Algorithms.selects(index)
}

func (r *Rank) checkVariableIndex(index int) error {
	if count := r.VariableCount(); index < 0 || index >= count {
		return fmt.Errorf("%d is not the index of a performance variable, from 0 to %d", index, count-1)
	}
	return nil
}

// VariableInfo is MPI_T_pvar_get_info.
func (r *Rank) VariableInfo(index int) (Variable, error) {
	if err := r.checkVariableIndex(index); err != nil {
		return Variable{}, err
	}
	if !r.offers(index) {
		return Variable{}, fmt.Errorf("index %d: %w", index, ErrInactiveVariable)
	}
	return Variables[index], nil
}

// VariableIndex is MPI_T_pvar_get_index.
func (r *Rank) VariableIndex(name string) (int, error) {
	index := slices.IndexFunc(Variables[:r.VariableCount()], func(v Variable) bool { return v.Name == name })
	if index < 0 {
		return Undefined, fmt.Errorf("there is no performance variable named %q", name)
	}
	if !r.offers(index) {
		return Undefined, fmt.Errorf("%s: %w", name, ErrInactiveVariable)
	}
	return index, nil
}

// SetVariableActive deactivates or reactivates one of the rank's variables.
func (r *Rank) SetVariableActive(index int, active bool) error {
	if err := r.checkVariableIndex(index); err != nil {
		return err
	}
	if active && !r.job.config.Algorithms.selects(index) {
		return fmt.Errorf("index %d: %w, since its algorithm is not selected", index, ErrInactiveVariable)
	}
	r.variables.deactivated[index] = !active
	return nil
}

// ReadVariable is MPI_T_pvar_read. It takes no virtual time.
func (c *Comm) ReadVariable(index int) (float64, error) {
	r := c.owner
	r.mustBeRunning("ReadVariable")
	variable, err := r.VariableInfo(index)
	if err != nil {
		return 0, err
	}
	if variable.BoundToComm {
		if c.freed {
			return 0, fmt.Errorf("%s: the communicator has been freed", variable.Name)
		}
		r.stopComputing()
		r.catchUp()
		defer r.startComputing()
	}
	return c.valueOf(index), nil
}

// valueOf returns a variable's value. For a queue, the rank must have caught up. Queues are measured
// here, so that a job that never asks pays nothing.
func (c *Comm) valueOf(index int) float64 {
	switch index {
	case unexpectedLength:
		arrived := 0
		for send := c.outer.arrivals.first; send != nil; send = send.links[byArrival].next {
			if send.arrivesAt <= c.owner.clock {
				arrived++
			}
		}
		return float64(arrived)
	case postedLength:
		return float64(c.outer.receives.length())
	}
	return float64(c.owner.variables.counts[index])
}
