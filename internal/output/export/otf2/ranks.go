package otf2

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

// OTF2 has one list of all MPI processes, and a communicator's group is places in that list. A rank has a place if
// it is selected or an event names it. The rest share one, so a few ranks of a large run make a small trace
// in which every rank keeps its number.

// system is the processes of all runs.
type system struct {
	root ref
	// unusedID is the next for a process's first thread. In the first job that is its rank, as ViTE assumes.
	// A further thread has its number less one in the upper half.
	unusedID uint64
	// listed has the first location of each MPI process.
	listed []*location
	groups []*group
}

type job struct {
	// prefix starts the names of its processes, if the trace has other jobs.
	prefix string
	node   ref
	// Its ranks have the IDs from firstID on.
	firstID uint64
	hosts   map[string]ref
	ranks   map[experiment.Rank]*process
	// end is the last time at which some process of it is known to have lived.
	end time.Duration
}

// A process is a rank with its children, or one outside the ranks.
type process struct {
	name  string
	first *location
	// place is its index among the listed, and threads the number of its last thread.
	place, threads int
}

// A group is the members of some communicators.
type group struct {
	id      ref
	job     *job
	members []experiment.Rank
	places  map[experiment.Rank]int
}

func (w *writer) defineNode(name, class string, parent ref) ref {
	return w.define(defNode, record{}.refs(w.intern(name), w.intern(class), parent))
}

func (w *writer) takeIDs(count uint64) (first uint64) {
	w.unusedID += count
	return w.unusedID - count
}

func (w *writer) newProcess(id uint64, name string, node ref) *process {
	group := w.define(defLocationGroup, record{}.refs(w.intern(name)).bytes(locationGroupProcess).refs(node, none))
	return &process{name: name, first: w.newLocation(id, group, name+" thread 1")}
}

func (w *writer) list(p *process) *process {
	p.place, w.listed = len(w.listed), append(w.listed, p.first)
	return p
}

// rank returns a rank's process, and defines it under a node if it is new.
func (w *writer) rank(j *job, rank experiment.Rank, node ref) *process {
	if j.ranks[rank] == nil {
		j.ranks[rank] = w.list(w.newProcess(j.firstID+uint64(rank), fmt.Sprintf("%srank %d", j.prefix, rank), node))
	}
	return j.ranks[rank]
}

func (r *runWriter) job(index int) *job { return &r.jobs[index+1] }

// placeThreads gives each selected thread a location, under its job and host, and sets the origin of the run's times.
func (r *runWriter) placeThreads(severalRuns bool) {
	r.jobs, r.threads = make([]job, len(r.run.Jobs)+1), make([]thread, len(r.run.Threads))
	for i := range r.jobs {
		j, name := &r.jobs[i], r.run.Path
		if severalRuns {
			j.prefix = name + " "
		}
		if i == 0 && len(r.run.Others) == 0 {
			continue
		} else if i == 0 {
			name += ", outside the ranks"
		} else if len(r.run.Jobs) > 1 {
			name, j.prefix = fmt.Sprintf("%s, job %d", name, i), fmt.Sprintf("%sjob %d ", j.prefix, i)
		}
		if i > 0 {
			j.firstID = r.takeIDs(uint64(r.run.Jobs[i-1].Size))
		}
		j.node, j.hosts, j.ranks = r.defineNode(name, "job", r.root), map[string]ref{}, map[experiment.Rank]*process{}
	}
	for _, rank := range r.run.Ranks {
		recorded := rank.Process
		j := r.job(recorded.Job)
		j.end = max(j.end, recorded.End+rank.Shift)
		for _, t := range rank.Threads {
			if r.threads[t.Index].Thread = t; t.Calls != nil && t.Calls.Unfinished != nil {
				j.end = max(j.end, t.Calls.Unfinished.Start+rank.Shift)
			}
		}
		if !r.run.Selected.Has(rank.Number) {
			continue
		}
		r.origin = min(r.origin, recorded.Start+rank.Shift)
		if _, known := j.hosts[recorded.Host]; !known {
			j.hosts[recorded.Host] = r.defineNode(recorded.Host, "node", j.node)
		}
		var p *process
		if host := j.hosts[recorded.Host]; recorded.Job < 0 {
			p = r.newProcess(r.takeIDs(1), fmt.Sprintf("%s%s (process %d)", j.prefix, filepath.Base(recorded.Program), recorded.PID), host)
		} else {
			p = r.rank(j, rank.Number, host)
		}
		for _, t := range rank.Threads {
			if r.run.HasThread(t.Number) {
				r.startThread(&r.threads[t.Index], r.locate(p, t.Number))
			}
		}
	}
}

// locate gives a thread its location. Two logs can claim one thread, and only the first has its number.
func (w *writer) locate(p *process, number int) *location {
	if p.threads = max(p.threads+1, number); p.threads == 1 {
		return p.first
	}
	return w.newLocation(uint64(p.threads-1)<<32|p.first.id, p.first.group, fmt.Sprintf("%s thread %d", p.name, number))
}

// comms is a run's communicators, which are defined when first used.
type comms struct {
	commsByID []comm
	// groupsByLists spares a group for each of many duplicates.
	groupsByLists map[lists]*group
}

type comm struct {
	id ref
	*group
}

type lists struct {
	job              int
	members, remote  *experiment.Rank
	size, remoteSize int
}

func newComms(r *run.Run) comms { return comms{make([]comm, r.CommCount()), map[lists]*group{}} }

func firstOf(ranks []experiment.Rank) *experiment.Rank {
	if len(ranks) == 0 {
		return nil
	}
	return &ranks[0]
}

// comm makes one group of an intercommunicator's two. ViTE ignores an InterComm, and python3-otf2 3.0 fails on it.
func (r *runWriter) comm(id experiment.CommID) comm {
	c := &r.commsByID[id]
	if c.group != nil {
		return *c
	}
	recorded := r.run.Comm(id)
	key := lists{recorded.Job, firstOf(recorded.Members), firstOf(recorded.Remote), len(recorded.Members), len(recorded.Remote)}
	if c.group = r.groupsByLists[key]; c.group == nil {
		// The list of all processes is group 0.
		c.group = &group{id: ref(len(r.groups) + 1), job: r.job(recorded.Job), members: slices.Concat(recorded.Members, recorded.Remote)}
		r.groups, r.groupsByLists[key] = append(r.groups, c.group), c.group
	}
	name := fmt.Sprintf("comm %d", id)
	if recorded.World {
		name = "MPI_COMM_WORLD"
	} else if len(recorded.Remote) > 0 {
		name = "inter" + name
	}
	c.id = r.define(defComm, record{}.refs(r.intern(c.job.prefix+cmp.Or(recorded.Name, name)), c.group.id, none, 0))
	return *c
}

// peer returns the number of a world rank in a group, or none, and sees that it has a process of its own.
func (w *writer) peer(g *group, rank experiment.Rank) ref {
	if rank != experiment.NoRank {
		if w.rank(g.job, rank, g.job.node); int(rank) < len(g.members) && g.members[rank] == rank {
			return ref(rank)
		}
	}
	if g.places == nil {
		g.places = make(map[experiment.Rank]int, len(g.members))
		for place, member := range slices.Backward(g.members) {
			g.places[member] = place
		}
	}
	if place, member := g.places[rank]; member {
		return ref(place)
	}
	return none
}

func (w *writer) defineGroups() {
	var others *process
	places := make([]record, len(w.groups))
	for i, g := range w.groups {
		for _, rank := range g.members {
			p := g.job.ranks[rank]
			if p == nil && others == nil {
				others = w.list(w.newProcess(w.takeIDs(1), "other ranks", w.root))
			}
			places[i] = places[i].number(uint64(cmp.Or(p, others).place))
		}
	}
	var all record
	for _, l := range w.listed {
		all = all.number(l.id)
	}
	define := func(kind, oldKind byte, size int, members record) {
		w.define(defGroup, record{}.refs(w.intern("")).bytes(oldKind).refs(ref(size)).bytes(members...).bytes(kind, paradigmMPI).refs(0))
	}
	define(groupOfLocations, oldGroupOfLocations, len(w.listed), all)
	for i, g := range w.groups {
		define(groupOfRanks, oldGroupOfRanks, len(g.members), places[i])
	}
}
