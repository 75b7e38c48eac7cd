// Halo diffuses several fields over a ring of ranks, each of which holds a strip of rows.
//
// At every step a rank sends its edge rows to both neighbours, and one Waitall completes all its
// receives. By default each field travels alone. With -packed all fields share one message for each
// neighbour: the same bytes and the same checksum, in a sixteenth of the messages.
//
//	collect -- halo
//	collect -- halo -packed
//	erprint diff test.1.er test.2.er
package main

import (
	"flag"
	"fmt"

	"github.com/waitall/waitall/mpi"
)

const (
	fields  = 16
	rows    = 48 // of each rank, between two ghost rows
	columns = 256
)

// field is a rank's strip of one quantity. Rows 0 and rows+1 mirror the neighbours' edges.
type field [rows + 2][columns]float64

// side is one of a strip's two borders.
type side struct {
	neighbour   int
	edge, ghost int // rows
	out, in     int // tags, which keep the sides apart when both have the same neighbour

	outbox, inbox [fields * columns]float64 // for packed messages
}

func main() {
	packed := flag.Bool("packed", false, "send all fields in one message to each neighbour")
	steps := flag.Int("steps", 500, "time steps")
	flag.Parse()
	exchange := exchangeEach
	if *packed {
		exchange = exchangePacked
	}
	mpi.Main(func(world *mpi.Comm) error { return solve(world, *steps, exchange) })
}

func solve(world *mpi.Comm, steps int, exchange func(*mpi.Comm, []field, []*side) error) error {
	rank, size := world.Rank(), world.Size()
	sides := []*side{
		{neighbour: (rank + size - 1) % size, edge: 1, ghost: 0, out: 0, in: fields},
		{neighbour: (rank + 1) % size, edge: rows, ghost: rows + 1, out: fields, in: 0},
	}
	now, next := initial(rank), make([]field, fields)
	for range steps {
		if err := exchange(world, now, sides); err != nil {
			return err
		}
		for f := range now {
			relax(&next[f], &now[f])
		}
		now, next = next, now
	}
	return report(world, now)
}

func initial(rank int) []field {
	strip := make([]field, fields)
	for f := range strip {
		for i := 1; i <= rows; i++ {
			for j := range columns {
				strip[f][i][j] = float64((f + rank*rows + i) * (j + 1) % 101)
			}
		}
	}
	return strip
}

// exchangeEach sends a message for each field and side.
func exchangeEach(world *mpi.Comm, strip []field, sides []*side) error {
	var requests []*mpi.Request
	for _, s := range sides {
		for f := range strip {
			requests = append(requests,
				mpi.Irecv(world, strip[f][s.ghost][:], s.neighbour, s.in+f),
				mpi.Isend(world, strip[f][s.edge][:], s.neighbour, s.out+f))
		}
	}
	_, err := mpi.Waitall(requests...)
	return err
}

// exchangePacked sends a message for each side.
func exchangePacked(world *mpi.Comm, strip []field, sides []*side) error {
	var requests []*mpi.Request
	for _, s := range sides {
		for f := range strip {
			copy(s.outbox[f*columns:], strip[f][s.edge][:])
		}
		requests = append(requests,
			mpi.Irecv(world, s.inbox[:], s.neighbour, s.in),
			mpi.Isend(world, s.outbox[:], s.neighbour, s.out))
	}
	if _, err := mpi.Waitall(requests...); err != nil {
		return err
	}
	for _, s := range sides {
		for f := range strip {
			copy(strip[f][s.ghost][:], s.inbox[f*columns:])
		}
	}
	return nil
}

// relax takes one Jacobi step. The first and last columns are held at zero.
func relax(next, now *field) {
	for i := 1; i <= rows; i++ {
		next[i][0], next[i][columns-1] = 0, 0
		for j := 1; j < columns-1; j++ {
			next[i][j] = (now[i-1][j] + now[i+1][j] + now[i][j-1] + now[i][j+1]) / 4
		}
	}
}

// report prints the sum of squares over all ranks.
func report(world *mpi.Comm, strip []field) error {
	sum := []float64{0}
	for f := range strip {
		for i := 1; i <= rows; i++ {
			for _, value := range strip[f][i][:] {
				sum[0] += value * value
			}
		}
	}
	if err := mpi.Reduce(world, sum, sum, mpi.Sum, 0); err != nil {
		return err
	}
	if world.Rank() == 0 {
		fmt.Printf("checksum %.9e\n", sum[0])
	}
	return nil
}
