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
func (c *Comm) Compute(d time.Duration) { c.engine.Owner().Compute(d) }
