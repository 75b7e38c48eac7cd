package sim

import (
	"math"
	"strings"
)

const (
	// Any is a wildcard source or tag, or an absent root.
	Any = -1
	// ProcNull is the peer with which communication does nothing.
	ProcNull = -2
	// MaxTag is the largest tag.
	MaxTag = math.MaxInt32
	// WorldID is the ID of the world communicator.
	WorldID = 1
)

// group is what the members of a communicator share.
type group struct {
	id        int
	members   []Comm
	meetings  map[int]*meeting  // the collectives that some members have yet to start, by number
	divisions map[int]*division // those of them that make communicators
	lastID    *int              // the job's latest communicator
	namer     *Rank             // the lowest that has named it
}

// Comm is one rank's handle on a communicator. Its two mailboxes keep the program's messages apart
// from those inside collectives, and both from those of other communicators.
type Comm struct {
	group        *group
	owner        *Rank
	rank         int
	outer, inner mailbox
	collectives  int // how many it has started
	freed        bool
}

func newGroup(id, size int) *group {
	return &group{id: id, members: make([]Comm, size), meetings: map[int]*meeting{}, lastID: &id}
}

func (g *group) newChild(size int) *group {
	*g.lastID++
	child := newGroup(*g.lastID, size)
	child.lastID = g.lastID
	return child
}

func (g *group) join(rank int, owner *Rank) *Comm {
	g.members[rank] = Comm{group: g, owner: owner, rank: rank}
	if s := owner.sampler; s != nil {
		s.comms = append(s.comms, sampledComm{Comm: &g.members[rank]})
	}
	return &g.members[rank]
}

// Rank returns the owner's rank in the communicator.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of members.
func (c *Comm) Size() int { return len(c.group.members) }

// Owner returns the process that holds this handle.
func (c *Comm) Owner() *Rank { return c.owner }

// SetName is MPI_Comm_set_name, which is no recorded call. As on a real MPI, reports show the lowest rank's name.
func (c *Comm) SetName(name string) {
	const longest = 255
	c.owner.mustBeRunning("MPI_Comm_set_name")
	if g := c.group; g.namer == nil || c.owner.id <= g.namer.id {
		g.namer = c.owner
		c.owner.observer.NameComm(g.id, strings.ToValidUTF8(name[:min(len(name), longest)], ""))
	}
}

func (c *Comm) enter(function string, peer, tag int) {
	c.owner.enter(Call{Function: function, Comm: c.group.id, Peer: peer, Tag: tag})
	if c.freed {
		c.owner.reject("the communicator has been freed")
	}
}

func (c *Comm) checkRank(role string, rank int) {
	if rank < 0 || rank >= c.Size() {
		c.owner.reject("%s %d is not a rank from 0 to %d", role, rank, c.Size()-1)
	}
}

func (c *Comm) checkTag(tag int) {
	if tag < 0 || tag > MaxTag {
		c.owner.reject("tag %d is not from 0 to %d", tag, MaxTag)
	}
}
