package experiment

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waitall/waitall/internal/format/wire"
)

// Comm is a communicator, or something that is like a duplicate of one. The caller must not change its lists.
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
	// Kind, Name and Creator are zero in format 1.
	Kind CommKind
	// Name is a file's as it was opened, or else the last that the program set. Where ranks differ, it is the lowest's.
	Name string
	// Creator is the stack of the call that made it, on the lowest rank that recorded that. It is zero for a predefined one.
	Creator StackID
}

// CommKind says what a Comm stands for.
type CommKind uint8

// The kinds of Comm.
const (
	Communicator CommKind = iota
	Window
	File
	// PersistentCollective is the series of starts of one such request.
	PersistentCollective
)

// CommCount returns a bound on communicators: every CommID, zero included, is less than it.
func (e *Experiment) CommCount() int { return len(e.comms.shapeOf) }

// Comm describes a communicator. That of zero has no members.
func (e *Experiment) Comm(id CommID) Comm {
	shape := e.comms.shapes[e.comms.shapeOf[id]]
	return Comm{shape.job, shape.world, e.comms.groups[shape.members], e.comms.groups[shape.remote], shape.kind, shape.name, shape.creator}
}

// commSet holds an experiment's communicators. A program may make millions, but of few shapes.
type commSet struct {
	shapeOf []uint32 // by CommID
	shapes  []commShape
	groups  [][]Rank
}

// A groupID indexes commSet.groups. Zero is the empty group.
type groupID uint32

type commShape struct {
	job             int
	world           bool
	members, remote groupID
	kind            CommKind
	creator         StackID
	name            string
}

// localComm is a communicator as one process sees it: peers are the ranks that it can name.
type localComm struct {
	id    CommID
	peers []Rank
}

type groupKey struct {
	runs      string
	worldSize int
}

// A commRecord has the runs of a communicator's two groups, encoded. A long list takes several records.
type commRecord struct {
	key           uint64
	local, remote []byte
	kind          CommKind
	creator       StackID
}

// commInterner gives a communicator one CommID, and expands each distinct group once.
type commInterner struct {
	*commSet
	jobs     []Job
	patterns idPatterns
	job      int
	ids      map[uint64]CommID // by key, within the job
	shapeIDs map[commShape]uint32
	groupIDs map[groupKey]groupID
	room     uint64 // for more members

	// These are by the identifiers of the log being added.
	local []CommID
	peers []groupID
}

func newCommInterner(e *Experiment, room uint64, patterns idPatterns) *commInterner {
	e.comms = commSet{shapeOf: []uint32{0}, shapes: []commShape{{}}, groups: [][]Rank{nil}}
	return &commInterner{
		commSet: &e.comms, jobs: e.Jobs, patterns: patterns, room: room,
		shapeIDs: map[commShape]uint32{}, groupIDs: map[groupKey]groupID{},
	}
}

// add interns a log's communicators for its source, and returns the process's neighbours. Logs come in order of job.
func (c *commInterner) add(l *logFile, job int, to *source) map[CommID][]Rank {
	c.local, c.peers = zeroedFor(l.commIDs, l, c.local), zeroedFor(l.commIDs, l, c.peers)
	if c.ids == nil || job != c.job {
		c.job, c.ids = job, make(map[uint64]CommID, min(l.commIDs.count, len(c.local)))
	}
	// One reading finds the few communicators that take several records, so that the next need hold no others.
	seen, long := make([]bool, len(c.local)), map[uint64]*commRecord{}
	var neighbours []neighboursRecord
	names := map[uint64]string{}
	l.rereadDefinitions(func(kind wire.Kind, r *fieldReader) {
		switch kind {
		case wire.KindNeighbours:
			set(r, &neighbours, append(neighbours, neighboursRecord{r.number(), string(r.list())}))
		case wire.KindName:
			if id, name := r.number(), r.string(); !r.bad {
				names[id] = name
			}
		case wire.KindComm:
			if id := r.number(); id < uint64(len(seen)) && !seen[id] {
				seen[id] = true
			} else if id < uint64(len(seen)) {
				long[id] = &commRecord{}
			}
		default:
		}
	})
	l.rereadDefinitions(func(kind wire.Kind, r *fieldReader) {
		if kind != wire.KindComm {
			return
		}
		id, record := r.number(), commRecord{key: r.number(), local: r.list(), remote: r.list()}
		if len(r.data) > 0 {
			kind, site := r.number(), r.number()
			record.kind, record.creator, r.bad = CommKind(kind), to.site(site), r.bad || kind > uint64(PersistentCollective)
		}
		if whole := long[id]; whole != nil && !r.bad {
			*whole = commRecord{record.key, append(whole.local, record.local...), append(whole.remote, record.remote...), record.kind, record.creator}
		} else if !r.bad {
			c.define(l, id, record, names[id])
		}
	})
	for _, id := range slices.Sorted(maps.Keys(long)) {
		c.define(l, id, *long[id], names[id])
	}
	to.comms, to.peers = newIDTable(c.local, c.patterns), newIDTable(c.peers, c.patterns)
	return neighboursOf(neighbours, to)
}

func (c *commInterner) define(l *logFile, id uint64, record commRecord, name string) {
	size := c.jobs[c.job].Size
	members, localOK := c.group(record.local, size)
	remote, remoteOK := c.group(record.remote, size)
	if !localOK || !remoteOK || id == 0 || id >= uint64(len(c.local)) {
		l.lose("communicator %d is malformed, too large, or has members beyond the job's %d ranks", id, size)
		return
	}
	comm := c.ids[record.key]
	shape := c.shapes[c.shapeOf[comm]]
	if comm == 0 {
		comm, shape = CommID(len(c.shapeOf)), commShape{job: c.job, world: record.key == wire.WorldKey, members: members, remote: remote, kind: record.kind}
		c.ids[record.key], c.shapeOf = comm, append(c.shapeOf, 0)
	}
	shape.name, shape.creator = cmp.Or(shape.name, name), cmp.Or(shape.creator, record.creator)
	if c.shapeOf[comm] == 0 || shape != c.shapes[c.shapeOf[comm]] {
		if c.shapeIDs[shape] == 0 {
			c.shapeIDs[shape], c.shapes = uint32(len(c.shapes)), append(c.shapes, shape)
		}
		c.shapeOf[comm] = c.shapeIDs[shape]
	}
	c.local[id], c.peers[id] = comm, cmp.Or(remote, members)
}

func (c *commInterner) group(runs []byte, worldSize int) (groupID, bool) {
	if id, known := c.groupIDs[groupKey{string(runs), worldSize}]; known {
		return id, true
	}
	var ranks []Rank
	for r := (fieldReader{data: runs}); len(r.data) > 0; {
		first, zigzag, count := r.number(), r.number(), r.number()
		if r.bad || count > uint64(maxRanks-len(ranks)) || count > c.room {
			return 0, false
		}
		c.room -= count
		ranks = slices.Grow(ranks, int(count))
		rank, stride := int64(first)-1, int64(zigzag>>1)^-int64(zigzag&1)
		if first == 0 {
			stride = 0
		}
		for range count {
			if rank < int64(NoRank) || rank >= int64(worldSize) {
				return 0, false
			}
			ranks = append(ranks, Rank(rank))
			rank += stride
		}
	}
	var id groupID
	if len(ranks) > 0 {
		id, c.groups = groupID(len(c.groups)), append(c.groups, ranks)
	}
	c.groupIDs[groupKey{string(runs), worldSize}] = id
	return id, true
}

// neighboursRecord keeps its list as it was encoded.
type neighboursRecord struct {
	comm    uint64
	sources string
}

func neighboursOf(records []neighboursRecord, from *source) map[CommID][]Rank {
	neighbours := map[CommID][]Rank{}
	for _, record := range records {
		comm := from.comm(record.comm)
		for r := (fieldReader{data: []byte(record.sources)}); len(r.data) > 0; {
			if source := r.number(); source < uint64(len(comm.peers)) {
				neighbours[comm.id] = append(neighbours[comm.id], comm.peers[source])
			}
		}
	}
	return neighbours
}
