// Cg solves Poisson's equation on a square by conjugate gradients, and checks the residual.
// Each rank holds a strip of rows.
//
// Its dot product reduces every row on its own, so the solver is bound by the network's latency. With
// -local a rank adds up its rows first, and a dot product is one Allreduce.
//
//	collect --latency 20us -- cg
//	collect --latency 20us -- cg -local
//	erprint diff test.1.er test.2.er
package main

import (
	"flag"
	"fmt"
	"math"
	"slices"

	"github.com/waitall/waitall/mpi"
)

const (
	side      = 256 // unknowns along a side of the square, at least
	tolerance = 1e-8
)

// row has a cell at each end for the boundary, which is zero.
type row [side + 2]float64

// vector is a rank's strip, between two ghost rows.
type vector []row

type solver struct {
	*mpi.Grid
	rows  int
	local bool
}

func main() {
	local := flag.Bool("local", false, "add up a rank's rows before reducing a dot product")
	flag.Parse()
	mpi.Main(func(world *mpi.Comm) error {
		line, err := world.Cart([]int{world.Size()}, []bool{false})
		if err != nil {
			return err
		}
		return solver{line, (side + world.Size() - 1) / world.Size(), *local}.run()
	})
}

func (s solver) run() error {
	b := s.newVector()
	for i := 1; i <= s.rows; i++ {
		for j := 1; j <= side; j++ {
			b[i][j] = 1
		}
	}
	x, iterations, err := s.solve(b)
	if err != nil {
		return err
	}
	residual, err := s.residual(x, b)
	switch {
	case err != nil:
		return err
	case !(residual < 10*tolerance):
		return fmt.Errorf("the residual is %g after %d iterations", residual, iterations)
	case s.Rank() == 0:
		fmt.Printf("residual %.2e after %d iterations\n", residual, iterations)
	}
	return nil
}

func (s solver) newVector() vector { return make(vector, s.rows+2) }

func (s solver) solve(b vector) (x vector, iterations int, err error) {
	x, r, p, q := s.newVector(), slices.Clone(b), slices.Clone(b), s.newVector()
	rr, err := s.dot(r, r)
	if err != nil {
		return nil, 0, err
	}
	for goal := rr * tolerance * tolerance; rr > goal; iterations++ {
		if err := s.multiply(q, p); err != nil {
			return nil, 0, err
		}
		pq, err := s.dot(p, q)
		if err != nil {
			return nil, 0, err
		}
		s.combine(x, x, rr/pq, p)
		s.combine(r, r, -rr/pq, q)
		previous := rr
		if rr, err = s.dot(r, r); err != nil {
			return nil, 0, err
		}
		s.combine(p, r, rr/previous, p)
	}
	return x, iterations, nil
}

// residual returns |b - Ax| / |b|, computed afresh.
func (s solver) residual(x, b vector) (float64, error) {
	r := s.newVector()
	if err := s.multiply(r, x); err != nil {
		return 0, err
	}
	s.combine(r, b, -1, r)
	rr, err := s.dot(r, r)
	if err != nil {
		return 0, err
	}
	bb, err := s.dot(b, b)
	return math.Sqrt(rr / bb), err
}

// multiply applies the five-point Laplacian.
func (s solver) multiply(out, in vector) error {
	above, below := s.Shift(0, 1)
	_, err := mpi.Waitall(
		mpi.Irecv(s.Comm, in[0][:], above, 0), mpi.Irecv(s.Comm, in[s.rows+1][:], below, 0),
		mpi.Isend(s.Comm, in[1][:], above, 0), mpi.Isend(s.Comm, in[s.rows][:], below, 0))
	if err != nil {
		return err
	}
	for i := 1; i <= s.rows; i++ {
		for j := 1; j <= side; j++ {
			out[i][j] = 4*in[i][j] - in[i-1][j] - in[i+1][j] - in[i][j-1] - in[i][j+1]
		}
	}
	return nil
}

// combine sets out to a + scale*b.
func (s solver) combine(out, a vector, scale float64, b vector) {
	for i := 1; i <= s.rows; i++ {
		for j := 1; j <= side; j++ {
			out[i][j] = a[i][j] + scale*b[i][j]
		}
	}
}

func (s solver) dot(a, b vector) (float64, error) {
	total, partial := 0.0, []float64{0}
	for i := 1; i <= s.rows; i++ {
		for j := 1; j <= side; j++ {
			partial[0] += a[i][j] * b[i][j]
		}
		if !s.local || i == s.rows {
			if err := mpi.Allreduce(s.Comm, partial, partial, mpi.Sum); err != nil {
				return 0, err
			}
			total, partial[0] = total+partial[0], 0
		}
	}
	return total, nil
}
