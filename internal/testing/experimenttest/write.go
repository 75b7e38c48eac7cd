package experimenttest

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// A rankWriter writes the log of one rank. A tick is a nanosecond.
type rankWriter struct {
	log      *wire.Log
	job      *job
	rank     int32
	defined  map[string]uint32
	streams  map[streamKey]*stream
	requests map[string]request
	end      uint64
	killed   bool
}

type streamKey struct {
	lane   wire.Lane
	thread uint32
}

type stream struct {
	*wire.Stream
	clock uint64
}

type request struct {
	thread uint32
	number wire.Request
}

func newRankWriter(path string, j *job, index, rank int, started time.Time) (*rankWriter, error) {
	log, err := wire.Create(path, wire.Options{})
	if err != nil {
		return nil, err
	}
	log.Process(1000*(index+1)+rank, 1, "test", cmp.Or(j.clocks[int32(rank)], "test"), "./app")
	log.Clock(0, 0, uint64(started.UnixNano()))
	log.Rank(rank, j.size, j.name, j.library)
	if j.watched || j.openMP {
		log.Watched()
	}
	if j.openMP {
		log.OpenMP("libgomp")
	}
	return &rankWriter{
		log: log, job: j, rank: int32(rank),
		defined: map[string]uint32{}, streams: map[streamKey]*stream{}, requests: map[string]request{},
	}, nil
}

func (w *rankWriter) write(interval time.Duration) error {
	lines := w.job.lines[int(w.rank)]
	w.defineLibrary()
	for _, c := range w.job.neighbours {
		if w.defineNeighbours(c); c.line.err != nil {
			return c.line.err
		}
	}
	w.foreseeRequests(lines)
	for _, l := range lines {
		if w.event(l, uint64(interval)); l.err != nil {
			return l.err
		}
	}
	if !w.killed {
		w.log.Exit(w.end)
	}
	return nil
}

func (w *rankWriter) defineNeighbours(c clause) {
	if c.number("rank", 0) != int64(w.rank) {
		return
	}
	var sources []uint64
	for _, source := range c.ranks("sources") {
		_, local := w.within(c, "source", source)
		sources = append(sources, uint64(local))
	}
	comm, _ := w.within(c, "source", wire.None)
	w.log.Neighbours(comm, sources)
}

// foreseeRequests numbers requests ahead, since a thread listed early may end one that a thread
// listed later starts.
func (w *rankWriter) foreseeRequests(lines []*line) {
	counts := map[uint32]wire.Request{}
	for _, l := range lines {
		for _, op := range l.clauses[1:] {
			name := op.values["request"]
			if op.word == "post" || op.word == "match" || name != "" && (op.word == "send" || op.word == "collective") {
				counts[l.thread]++
				w.requests[name] = cmp.Or(w.requests[name], request{l.thread, counts[l.thread]})
			}
		}
	}
}

func (w *rankWriter) stream(lane wire.Lane, thread uint32) *stream {
	key := streamKey{lane, thread}
	if w.streams[key] == nil {
		w.streams[key] = &stream{Stream: w.log.Stream(lane, wire.OwnRank, thread)}
	}
	return w.streams[key]
}

func (w *rankWriter) event(l *line, interval uint64) {
	c, ops := l.clauses[0], l.clauses[1:]
	if len(c.arguments) < 2 || len(ops) > 0 && c.word != "call" && c.word != "unrecorded" && c.word != "sample" {
		l.fail("a rank is followed by one event, and only calls and samples have operations")
		return
	}
	s := w.stream(wire.LaneCalls, l.thread)
	start := l.parseTime(c.arguments[0])
	end := start
	if c.word == "sample" {
		s = w.stream(wire.LaneSamples, l.thread)
	} else if c.word != "unfinished" {
		end = l.parseTime(c.arguments[1])
	}
	if start < s.clock || end < start {
		l.fail("time goes back")
	}
	w.end = max(w.end, end)
	var site, frame uint32
	if c.word != "unrecorded" {
		site, frame = w.stack(l, c.arguments[len(c.arguments)-1], c.word != "sample")
	}
	switch c.word {
	case "sample":
		for _, op := range ops {
			addToSample(s, op)
		}
		s.Sample(start, c.time("cpu", interval), site, frame)
		s.clock = end
	case "polls":
		s.Polls(wire.PollRun{Site: uint64(site), Count: uint64(c.number("count", 1)), First: start, Last: end, Busy: c.time("busy", end-start)})
	case "unfinished":
		comm, peer := w.target(c, "peer")
		s.Enter(site, start, comm, peer, int32(c.number("tag", 0)))
		w.killed = true
	default:
		for _, op := range ops {
			w.operation(s, op, start)
		}
		s.Call(site, start, end)
		s.clock = end
	}
}

func addToSample(s *stream, op clause) {
	const working = 1000
	switch op.word {
	case "sleep":
		s.OffCPU(op.time("time", 0), 0, uint32(op.number("awaited", 0)))
	case "waitcpu":
		s.OffCPU(0, op.time("time", 0), 0)
	case "ompwork", "ompwait":
		idlers, err := strconv.ParseFloat(cmp.Or(op.values["idlers"], "0"), 64)
		if err != nil {
			op.line.fail("idlers is a number")
		}
		waits := uint64(wire.TeamWaits)
		if op.word == "ompwork" {
			waits = wire.TeamWorks
		} else if op.flag("locked", false) {
			waits = wire.TeamWaitsForLock
		}
		s.Team(uint32(op.number("leader", 1)), waits, uint32(idlers*working), working)
	default:
		op.line.fail("a sample has no %s", op.word)
	}
}

func (w *rankWriter) operation(s *stream, op clause, start uint64) {
	name := op.values["request"]
	tag, bytes := int32(op.number("tag", 0)), op.number("bytes", 0)
	var comm uint32
	var peer int32
	if op.word != "collective" {
		comm, peer = w.target(op, "peer")
	}
	var started wire.Request
	switch op.word {
	case "send":
		if name == "" {
			s.Send(comm, peer, tag, bytes)
		} else {
			started = s.StartSend(comm, peer, tag, bytes)
		}
	case "receive":
		if name == "" {
			s.Receive(comm, peer, tag, bytes)
		} else {
			s.Received(w.request(s, op), comm, peer, tag, bytes)
		}
	case "post":
		started = s.Post(comm, peer, tag)
	case "match":
		started = s.Match(comm, peer, tag)
	case "probe":
		s.Probe(comm, peer, tag)
	case "done":
		s.Done(w.request(s, op))
	case "cancelled":
		s.Cancelled(w.request(s, op))
	case "freed":
		s.Freed(w.request(s, op))
	case "failed":
		s.Failed(w.request(s, op), comm, peer, tag)
	case "buffered":
		s.Buffered(w.request(s, op))
	case "partitioned":
		s.Partitioned(w.request(s, op), uint64(op.number("count", 1)))
	case "ready":
		s.Ready(w.request(s, op))
	case "skipped-sends":
		s.Skipped(wire.SkippedSends, comm, peer, tag, uint64(op.number("count", 1)))
	case "skipped-receives":
		s.Skipped(wire.SkippedReceives, comm, peer, tag, uint64(op.number("count", 1)))
	case "skipped-collectives":
		s.Skipped(wire.SkippedCollectives, comm, wire.None, wire.None, uint64(op.number("count", 1)))
	case "collective":
		started = w.collective(s, op, bytes)
		if payload := op.number("payload", 0); payload != 0 {
			s.Payload(payload)
		}
	case "signal":
		s.Signal(wire.SignalGive, comm, peer, tag)
	case "take-signal":
		s.Signal(wire.SignalTake, comm, peer, tag)
	case "peek-signal":
		s.Signal(wire.SignalPeek, comm, peer, tag)
	case "inner-send":
		s.InnerSend(w.request(s, op), op.time("at", start), comm, peer, bytes)
	case "inner-receive":
		s.InnerReceive(w.request(s, op), op.time("at", start), comm, peer, bytes)
	case "reading":
		s.Reading(w.variable(op), comm, op.value())
	case "inactive":
		s.Inactive(w.variable(op))
	default:
		op.line.fail("%s is not an operation", op.word)
	}
	if started != 0 {
		w.requests[name] = request{op.line.thread, started}
	}
}

var patterns = map[string]wire.Pattern{
	"": wire.PatternAllToAll, "all-to-all": wire.PatternAllToAll, "root-to-all": wire.PatternRootToAll,
	"all-to-root": wire.PatternAllToRoot, "prefix": wire.PatternPrefix, "neighbours": wire.PatternNeighbours,
	"bystander": wire.PatternBystander,
}

func (w *rankWriter) collective(s *stream, op clause, bytes int64) wire.Request {
	pattern, known := patterns[op.values["pattern"]]
	if !known {
		op.line.fail("%q is not a pattern", op.values["pattern"])
	}
	rootKey := "root"
	if len(w.job.comms[op.values["comm"]].remote) > 0 && op.number("root", wire.None) == int64(w.rank) {
		rootKey = ""
		if pattern == wire.PatternRootToAll {
			pattern = wire.PatternInterRootSends
		} else {
			pattern = wire.PatternInterRootReceives
		}
	}
	comm, root := w.target(op, rootKey)
	if op.values["request"] != "" {
		return s.StartCollective(comm, pattern, root, bytes)
	}
	s.Collective(comm, pattern, root, bytes)
	return 0
}

// request returns the request that op refers to, or announces it if it is another thread's.
func (w *rankWriter) request(s *stream, op clause) wire.Request {
	name := op.values["request"]
	r, known := w.requests[name]
	switch {
	case name == "":
	case !known:
		op.line.fail("nothing starts request %q", name)
	case r.thread == op.line.thread:
		return r.number
	default:
		s.Foreign(r.thread, r.number)
	}
	return 0
}

// target returns a clause's communicator, and the rank within it of the world rank under key.
func (w *rankWriter) target(c clause, key string) (id uint32, peer int32) {
	return w.within(c, key, int32(c.number(key, wire.None)))
}

func (w *rankWriter) within(c clause, key string, peer int32) (uint32, int32) {
	name := cmp.Or(c.values["comm"], "world")
	switch name {
	case "none":
		return 0, wire.None
	case "world":
		return w.once(w.defineWorld, "comm", name), peer
	}
	group := w.job.comms[name]
	local, remote := group.members, group.remote
	if slices.Contains(remote, w.rank) {
		local, remote = remote, local
	}
	if !slices.Contains(local, w.rank) {
		c.line.fail("rank %d is in no communicator %q", w.rank, name)
	}
	peers := local
	if len(remote) > 0 {
		peers = remote
	}
	if peer != wire.None {
		if peer = int32(slices.Index(peers, peer)); peer < 0 {
			c.line.fail("communicator %q has no such %s", name, key)
		}
	}
	return w.once(func() uint32 { return w.log.Comm(group.key, local, remote) }, "comm", name), peer
}

func (w *rankWriter) defineWorld() uint32 {
	ranks := make([]int32, w.job.size)
	for i := range ranks {
		ranks[i] = int32(i)
	}
	return w.log.Comm(wire.WorldKey, ranks, nil)
}
