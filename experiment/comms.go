package experiment

import (
	"slices"

	"github.com/waitall/waitall/internal/format/wire"
)

// Comm is a communicator. The caller must not change its lists.
type Comm struct {
	// Job indexes Experiment.Jobs.
	Job int
	// World is set for the job's world communicator.
	World bool
	// Members are world ranks, in the communicator's order. NoRank is outside the world.
	Members []Rank
	// Remote is the other group of an intercommunicator. Both sides share one CommID, so a
	// given rank may be in either list.
	Remote []Rank
}

// CommCount returns a bound on communicators: every CommID, zero included, is less than it.
func (e *Experiment) CommCount() int { return len(e.comms) }

// Comm describes a communicator. That of zero has no members.
func (e *Experiment) Comm(id CommID) Comm { return e.comms[id] }

// localComm is a communicator as one process sees it: peers are the ranks that it can name.
type localComm struct {
	id    CommID
	peers []Rank
}

type commKey struct {
	job int
	key uint64
}

type groupKey struct {
	runs      string
	worldSize int
}

// commInterner gives a communicator one CommID, and expands each distinct group once.
type commInterner struct {
	experiment *Experiment
	ids        map[commKey]CommID
	groups     map[groupKey][]Rank
	room       uint64 // for more members
}

func newCommInterner(e *Experiment, room uint64) *commInterner {
	e.comms = []Comm{{}}
	return &commInterner{experiment: e, ids: map[commKey]CommID{}, groups: map[groupKey][]Rank{}, room: room}
}

// add interns a log's communicators and returns them by the log's identifiers.
func (c *commInterner) add(l *logFile, job int) []localComm {
	var order []uint64
	var largest uint64
	type lists struct {
		key           uint64
		local, remote []byte
	}
	whole := map[uint64]lists{}
	for _, record := range l.comms {
		before, extends := whole[record.id]
		if !extends {
			order, largest = append(order, record.id), max(largest, record.id)
		}
		whole[record.id] = lists{record.key, append(before.local, record.local...), append(before.remote, record.remote...)}
	}
	table := idTable[localComm](l, len(order), largest)
	size := c.experiment.Jobs[job].Size
	for _, id := range order {
		record := whole[id]
		members, localOK := c.group(groupKey{string(record.local), size})
		remote, remoteOK := c.group(groupKey{string(record.remote), size})
		if !localOK || !remoteOK || id == 0 || id >= uint64(len(table)) {
			l.lose("communicator %d is malformed, too large, or has members beyond the job's %d ranks", id, size)
			continue
		}
		key := commKey{job, record.key}
		if c.ids[key] == 0 {
			c.ids[key] = CommID(len(c.experiment.comms))
			c.experiment.comms = append(c.experiment.comms, Comm{job, record.key == wire.WorldKey, members, remote})
		}
		table[id] = localComm{c.ids[key], members}
		if len(remote) > 0 {
			table[id].peers = remote
		}
	}
	return table
}

func (c *commInterner) group(key groupKey) ([]Rank, bool) {
	ranks, known := c.groups[key]
	if known {
		return ranks, true
	}
	for r := (fieldReader{data: []byte(key.runs)}); len(r.data) > 0; {
		first, zigzag, count := r.number(), r.number(), r.number()
		if r.bad || count > uint64(maxRanks-len(ranks)) || count > c.room {
			return nil, false
		}
		c.room -= count
		ranks = slices.Grow(ranks, int(count))
		rank, stride := int64(first)-1, int64(zigzag>>1)^-int64(zigzag&1)
		if first == 0 {
			stride = 0
		}
		for range count {
			if rank < int64(NoRank) || rank >= int64(key.worldSize) {
				return nil, false
			}
			ranks = append(ranks, Rank(rank))
			rank += stride
		}
	}
	c.groups[key] = ranks
	return ranks, true
}

func neighboursOf(records []neighboursRecord, comms []localComm) map[CommID][]Rank {
	neighbours := map[CommID][]Rank{}
	for _, record := range records {
		if record.comm >= uint64(len(comms)) {
			continue
		}
		comm := comms[record.comm]
		for r := (fieldReader{data: []byte(record.sources)}); len(r.data) > 0; {
			if source := r.number(); source < uint64(len(comm.peers)) {
				neighbours[comm.id] = append(neighbours[comm.id], comm.peers[source])
			}
		}
	}
	return neighbours
}
