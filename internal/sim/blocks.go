package sim

// Vector is a Buffer that can be cut into parts.
type Vector interface {
	Buffer
	part(from, to int) Vector
}

func (s Slice[T]) part(from, to int) Vector { return s[from:to] }

// blocks is a vector cut into a block for each rank.
type blocks struct {
	Vector
	offset func(rank int) int // from 0 to the number of ranks
}

func (b blocks) of(rank int) Vector { return b.part(b.offset(rank), b.offset(rank+1)) }

// copied returns the same blocks in memory of their own.
func (b blocks) copied() blocks { return blocks{b.clone().(Vector), b.offset} }

// nearlyEqualBlocks cuts data into blocks whose lengths differ by at most one.
func nearlyEqualBlocks(data Vector, size int) blocks {
	length, longer := data.len()/size, data.len()%size
	return blocks{data, func(rank int) int { return rank*length + min(rank, longer) }}
}

// equalBlocks cuts the call's input or output, as role says, into blocks of count elements.
func (c *Comm) equalBlocks(role string, data Vector, count int) blocks {
	if data.len() != count*c.Size() {
		c.owner.reject("the %s has %d elements, not %d for each of %d ranks", role, data.len(), count, c.Size())
	}
	return nearlyEqualBlocks(data, c.Size())
}

// countedBlocks cuts the call's input or output, as role says, into blocks of the given lengths.
func (c *Comm) countedBlocks(role string, data Vector, counts []int) blocks {
	if len(counts) != c.Size() {
		c.owner.reject("the %s has %d counts for %d ranks", role, len(counts), c.Size())
	}
	offsets := make([]int, len(counts)+1)
	for rank, count := range counts {
		if count < 0 || count > data.len() {
			c.owner.reject("the %s has %d elements, but count %d is %d", role, data.len(), rank, count)
		}
		offsets[rank+1] = offsets[rank] + count
	}
	if total := offsets[len(counts)]; total != data.len() {
		c.owner.reject("the %s has %d elements, but its counts add up to %d", role, data.len(), total)
	}
	return blocks{data, func(rank int) int { return offsets[rank] }}
}

// checkOwnBlock checks the block that a rank passes to itself.
func (c *Comm) checkOwnBlock(from, to Buffer) {
	if from.len() != to.len() {
		c.owner.reject("the rank gives itself %d elements, but expects %d", from.len(), to.len())
	}
}

func (c *Comm) copyOwnBlock(from, to Buffer) {
	c.checkOwnBlock(from, to)
	to.fill(from)
}
