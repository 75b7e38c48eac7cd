package mpi

import "github.com/waitall/waitall/internal/sim"

// ErrInactiveVariable is wrapped by the error of a question about a performance variable that is not
// available now. It is no reason to stop: variables of higher indices may be, and this one may return.
var ErrInactiveVariable = sim.ErrInactiveVariable

// Variable describes a performance variable, as in MPI's tool interface, MPI_T. Each rank has its own.
// The calls on them take no virtual time, and are not recorded.
type Variable struct {
	Name        string
	Class       string // MPI_T's, in lower case, such as "counter" or "level"
	Description string
	BoundToComm bool // it has a value for each communicator
}

// VariableCount returns the number of the caller's performance variables, inactive ones included.
// It may grow, and never shrinks. Indices are from 0, and a variable keeps its index.
func (c *Comm) VariableCount() int { return c.engine.Owner().VariableCount() }

// VariableInfo describes the variable at an index. It fails for an inactive one.
func (c *Comm) VariableInfo(index int) (Variable, error) {
	v, err := c.engine.Owner().VariableInfo(index)
	return Variable{Name: v.Name, Class: v.Class, Description: v.Description, BoundToComm: v.BoundToComm}, err
}

// VariableIndex returns the index of the variable of that name. It fails for an inactive one.
func (c *Comm) VariableIndex(name string) (int, error) { return c.engine.Owner().VariableIndex(name) }

// ReadVariable returns a variable's value now, for this communicator if it is bound to one.
// It fails for an inactive one.
func (c *Comm) ReadVariable(index int) (float64, error) { return c.engine.ReadVariable(index) }

// DeactivateVariable makes a variable inactive for the caller, on all its communicators.
// A counter goes on counting meanwhile.
func (c *Comm) DeactivateVariable(index int) error {
	return c.engine.Owner().SetVariableActive(index, false)
}

// ReactivateVariable undoes [Comm.DeactivateVariable]. It fails for the counter of an algorithm that is not selected.
func (c *Comm) ReactivateVariable(index int) error {
	return c.engine.Owner().SetVariableActive(index, true)
}
