package sim

import (
	"cmp"
	"fmt"
	"slices"
)

// Undefined is the colour of a rank that joins no new communicator.
const Undefined = -1

// division gathers the members' wishes in a call that makes communicators.
type division struct {
	wishes []wish
	shape  string // which all must agree on, as the first to call gave it
	first  *Rank
	joined []*Comm // by rank in the parent, once all have called
}

type wish struct{ color, key, rank int }

// Dup is MPI_Comm_dup.
func (c *Comm) Dup() *Comm {
	c.enter("MPI_Comm_dup", Any, Any)
	return c.divide(0, 0, "")
}

// Split is MPI_Comm_split. It returns nil for the colour Undefined.
func (c *Comm) Split(color, key int) *Comm {
	c.enter("MPI_Comm_split", Any, Any)
	if color < 0 && color != Undefined {
		c.owner.reject("color %d is negative, and not Undefined", color)
	}
	return c.divide(color, key, "")
}

// Cart is MPI_Cart_create without reordering. It returns nil to ranks beyond the grid.
func (c *Comm) Cart(dims []int, periodic []bool) *Comm {
	c.enter("MPI_Cart_create", Any, Any)
	if len(dims) != len(periodic) {
		c.owner.reject("there are %d dimensions, but periodic has %d elements", len(dims), len(periodic))
	}
	cells := 1
	for _, length := range dims {
		if length < 1 || length > c.Size()/cells {
			c.owner.reject("a grid of %v cannot be made of %d ranks", dims, c.Size())
		}
		cells *= length
	}
	color := 0
	if c.rank >= cells {
		color = Undefined
	}
	return c.divide(color, 0, fmt.Sprintf("%v, periodic %v", dims, periodic))
}

// Free is MPI_Comm_free. It waits for nobody, and what was started on the communicator still completes.
func (c *Comm) Free() {
	c.enter("MPI_Comm_free", Any, Any)
	if c.group.id == WorldID {
		c.owner.reject("the world communicator cannot be freed")
	}
	c.freed = true
	c.owner.leave()
}

// divide completes a call that makes communicators. It takes the time of a barrier: the wishes are
// shared instead of sent, since an allgather of them would cost the square of the ranks.
func (c *Comm) divide(color, key int, shape string) *Comm {
	g, number := c.group, c.collectives
	s := c.newSchedule(AllToAll, Any, nothing)
	d := g.divisions[number]
	if d == nil {
		d = &division{shape: shape, first: c.owner}
		if g.divisions == nil {
			g.divisions = map[int]*division{}
		}
		g.divisions[number] = d
	}
	if d.shape != shape {
		c.owner.reject("mismatched grids: %s here, but %s on rank %d", shape, d.shape, d.first.id)
	}
	if d.wishes = append(d.wishes, wish{color, key, c.rank}); len(d.wishes) == c.Size() {
		delete(g.divisions, number)
		d.joined = g.grant(d.wishes)
	}
	s.finishTogether(0, (*schedule).dissemination)
	return d.joined[c.rank]
}

// grant makes a communicator for each colour, and returns the members' new handles.
func (g *group) grant(wishes []wish) []*Comm {
	slices.SortFunc(wishes, func(a, b wish) int {
		return cmp.Or(cmp.Compare(a.color, b.color), cmp.Compare(a.key, b.key), cmp.Compare(a.rank, b.rank))
	})
	joined := make([]*Comm, len(wishes))
	for len(wishes) > 0 {
		size := 1
		for size < len(wishes) && wishes[size].color == wishes[0].color {
			size++
		}
		if wishes[0].color != Undefined {
			child, worldRanks := g.newChild(size), make([]int32, size)
			for rank, w := range wishes[:size] {
				owner := g.members[w.rank].owner
				joined[w.rank], worldRanks[rank] = child.join(rank, owner), int32(owner.id)
			}
			child.members[0].owner.observer.DefineComm(child.id, worldRanks)
		}
		wishes = wishes[size:]
	}
	return joined
}
