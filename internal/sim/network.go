package sim

import (
	"math"
	"time"
)

const (
	// EagerLimit is the size in bytes of the largest message that leaves before its receive is posted.
	EagerLimit = 64 << 10
	// PollCost is the virtual time that an unsuccessful poll takes.
	PollCost = 100 * time.Nanosecond
)

// Network is the model of the interconnect. Each rank has one outgoing link, on which messages queue.
type Network struct {
	Latency   time.Duration
	Bandwidth float64 // bytes a second
}

// transmit puts bytes on the rank's link no sooner than ready, and returns when they arrive.
func (r *Rank) transmit(bytes int64, ready time.Duration) time.Duration {
	network := r.job.config.Network
	onLink := time.Duration(math.Round(float64(bytes) * float64(time.Second) / network.Bandwidth))
	r.linkFree = max(ready, r.linkFree) + onLink
	return r.linkFree + network.Latency
}
