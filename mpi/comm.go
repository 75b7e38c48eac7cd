package mpi

import (
	"time"

	"github.com/waitall/waitall/internal/sim"
)

// Comm is one rank's handle on a communicator. No other rank may use it.
type Comm struct{ engine *sim.Comm }

// Rank returns the caller's rank in the communicator, from 0.
func (c *Comm) Rank() int { return c.engine.Rank() }

// Size returns the number of ranks in the communicator.
func (c *Comm) Size() int { return c.engine.Size() }

// Now returns the caller's virtual time since the job began, like MPI_Wtime.
func (c *Comm) Now() time.Duration { return c.engine.Owner().Now() }

// Compute advances the caller's clock as if it had computed for d, and returns at once.
// Reports charge d as CPU time to the function that calls it.
func (c *Comm) Compute(d time.Duration) { c.engine.Owner().Compute(d) }

// Dup is MPI_Comm_dup: it returns a communicator of the same ranks, whose messages and collectives never
// meet those of any other. Every rank must call it.
func (c *Comm) Dup() (*Comm, error) { return newComm(c.engine.Dup()), nil }

// Split is MPI_Comm_split: it returns a communicator of the ranks that gave the same color, in order of
// key and then of rank. Every rank must call it. A color is 0 or more, or [Undefined], which gives nil.
func (c *Comm) Split(color, key int) (*Comm, error) { return newComm(c.engine.Split(color, key)), nil }

// SetName is MPI_Comm_set_name: it gives the name, of up to 255 bytes, that erprint -communicators shows.
func (c *Comm) SetName(name string) { c.engine.SetName(name) }

// Free is MPI_Comm_free. Requests already started still complete, and any new call on the communicator
// ends the job. The world cannot be freed.
func (c *Comm) Free() error {
	c.engine.Free()
	return nil
}

func newComm(engine *sim.Comm) *Comm {
	if engine == nil {
		return nil
	}
	return &Comm{engine: engine}
}
