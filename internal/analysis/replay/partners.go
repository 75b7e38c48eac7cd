package replay

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// Half is an operation's side of a message.
type Half struct {
	// Message tells it from all others in flight.
	Message uint32
	// Sent and Posted started the two sides, if they have begun.
	Sent, Posted Ref
	Bytes        int64
	// OtherCompletes is the start of the call that ends the other side's request, if that has begun.
	OtherCompletes time.Duration
	// Completes is set for the operation that completes a send. Needs is set if the operation could not end before
	// the other side began, which a send does only by chance if the library buffered it.
	Sends, Buffered, Completes, Needs bool
	// Wildcard is set if the operation posts a receive from any rank.
	Wildcard bool
}

// Half describes an operation that is InMessage or InSignal.
func (op *Op) Half() Half {
	t := op.transfer
	return Half{
		Message: t.number, Sent: t.Sent, Posted: t.posted, Bytes: t.bytes, OtherCompletes: t.completes[1-op.side],
		Sends: op.side == sender, Buffered: t.buffered, Completes: op.completesSend(), Needs: op.needs,
		Wildcard: op.Kind == experiment.OpPost && op.Peer == experiment.NoRank,
	}
}

func (op *Op) completesSend() bool {
	return op.side == sender && (op.Kind == experiment.OpDone || op.Request == 0)
}

// Share is a member's side of a collective.
type Share struct {
	Collective int64
	// Member numbers it among the Members, from 0.
	Member, Members int32
	// The rest is for the operation that completes it. Unless it NeedsAll, Cause is the last member that it needed, or -1.
	NeedsAll bool
	Cause    int32
	// AllComplete is the start of the last call that ends a request for the collective, if all have begun.
	AllComplete time.Duration
}

// Share describes an operation that has a CollectiveID.
func (op *Op) Share() Share {
	c := op.collective
	s := Share{Collective: c.ID, Member: op.arrival, Members: int32(c.group.inWorld), NeedsAll: op.needs, Cause: op.cause - 1}
	if c.completing == c.group.inWorld {
		s.AllComplete = c.lastCompletes
	}
	return s
}

// beginCompleting notes the start of a call that ends a request.
func (l link) beginCompleting(at time.Duration) {
	if l.transfer != nil {
		l.transfer.completes[l.side] = at
	} else if c := l.collective; c != nil {
		c.completing, c.lastCompletes = c.completing+1, max(c.lastCompletes, at)
	}
}
