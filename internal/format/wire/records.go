// Package wire defines the bytes of a log, as docs/internals/format.md describes them, and writes them.
// The Go writer, the reader and the C recorder's header all come from the tables here.
package wire

// Version is the format version that this package writes.
const Version = 2

// Kind is the number that starts a record.
type Kind uint64

// The kinds of record. A call's kind is KindCall plus its site.
const (
	KindPolls Kind = iota + 1
	KindSend
	KindReceive
	KindStartSend
	KindPost
	KindMatch
	KindProbe
	KindReceived
	KindDone
	KindCancelled
	KindFreed
	KindFailed
	KindCollective
	KindStartCollective
	KindForeign
	KindInnerSend
	KindInnerReceive
	KindSample
	KindTransfer
	KindSkipped
	KindReading
	KindInactive
	KindPart
	KindBuffered
	KindPartitioned
	KindReady
	KindOffCPU
	KindTeam
	KindPayload
	KindAccess
	KindSignal
)

// The kinds from FirstSized up to KindCall carry their length, so that readers can skip them.
const (
	KindProcess Kind = iota + FirstSized
	KindClock
	KindRank
	KindThread
	KindObject
	KindFrame
	KindSite
	KindComm
	KindSymbol
	KindNote
	KindExit
	KindMark
	KindOffset
	KindNeighbours
	KindVariable
	KindInside
	KindUsage
	KindDetail
	KindTailCalls
	KindWatched
	KindOpenMP
	KindPlacement

	KindPythonFunction Kind = 58
	KindName           Kind = 61

	FirstSized Kind = 32
	KindCall   Kind = 64
)

// Record describes one kind of record.
type Record struct {
	Name   string
	Lane   Lane
	Fields []string
}

// Records is indexed by Kind. Unassigned kinds have no name.
var Records = [KindCall + 1]Record{
	KindPolls:           {"Polls", LaneCalls, []string{"site", "gap", "span", "count", "busy"}},
	KindSend:            {"Send", LaneCalls, []string{"comm", "peer", "tag", "bytes"}},
	KindReceive:         {"Receive", LaneCalls, []string{"comm", "peer", "tag", "bytes"}},
	KindStartSend:       {"StartSend", LaneCalls, []string{"comm", "peer", "tag", "bytes"}},
	KindPost:            {"Post", LaneCalls, []string{"comm", "peer", "tag"}},
	KindMatch:           {"Match", LaneCalls, []string{"comm", "peer", "tag"}},
	KindProbe:           {"Probe", LaneCalls, []string{"comm", "peer", "tag"}},
	KindReceived:        {"Received", LaneCalls, []string{"request", "comm", "peer", "tag", "bytes"}},
	KindDone:            {"Done", LaneCalls, []string{"request"}},
	KindCancelled:       {"Cancelled", LaneCalls, []string{"request"}},
	KindFreed:           {"Freed", LaneCalls, []string{"request"}},
	KindFailed:          {"Failed", LaneCalls, []string{"request", "comm", "peer", "tag"}},
	KindCollective:      {"Collective", LaneCalls, []string{"comm", "pattern", "root", "bytes"}},
	KindStartCollective: {"StartCollective", LaneCalls, []string{"comm", "pattern", "root", "bytes"}},
	KindForeign:         {"Foreign", LaneCalls, []string{"thread", "number"}},
	KindInnerSend:       {"InnerSend", LaneCalls, []string{"request", "at", "comm", "peer", "bytes"}},
	KindInnerReceive:    {"InnerReceive", LaneCalls, []string{"request", "at", "comm", "peer", "bytes"}},
	KindSample:          {"Sample", LaneSamples, []string{"gap", "cpu_ns", "site", "frame"}},
	KindTransfer:        {"Transfer", LaneCalls, []string{"direction", "bytes"}},
	KindSkipped:         {"Skipped", LaneCalls, []string{"what", "comm", "peer", "tag", "count"}},
	KindReading:         {"Reading", LaneCalls, []string{"variable", "comm", "low", "high"}},
	KindInactive:        {"Inactive", LaneCalls, []string{"variable"}},
	KindPart:            {"Part", LaneCalls, []string{"site", "gap", "duration"}},
	KindBuffered:        {"Buffered", LaneCalls, []string{"request"}},
	KindPartitioned:     {"Partitioned", LaneCalls, []string{"request", "number"}},
	KindReady:           {"Ready", LaneCalls, []string{"request"}},
	KindOffCPU:          {"OffCpu", LaneSamples, []string{"sleep_ns", "waitcpu_ns", "awaited"}},
	KindTeam:            {"Team", LaneSamples, []string{"leader", "waits", "waiting", "working"}},
	KindPayload:         {"Payload", LaneCalls, []string{"bytes"}},
	KindAccess:          {"Access", LaneCalls, []string{"what", "comm", "peer", "bytes"}},
	KindSignal:          {"Signal", LaneCalls, []string{"what", "comm", "peer", "tag"}},
	KindProcess:         {"Process", LaneDefinitions, []string{"pid", "parent", "host", "clock", "program", "ancestors"}},
	KindClock:           {"Clock", LaneDefinitions, []string{"ticks", "monotonic_ns", "real_ns"}},
	KindRank:            {"Rank", LaneDefinitions, []string{"rank", "size", "job", "library"}},
	KindThread:          {"Thread", LaneDefinitions, []string{"thread", "tid"}},
	KindObject:          {"Object", LaneDefinitions, []string{"id", "size", "mtime_ns", "path", "build_id"}},
	KindFrame:           {"Frame", LaneDefinitions, []string{"id", "parent", "object", "address"}},
	KindSite:            {"Site", LaneDefinitions, []string{"id", "frame", "function"}},
	KindComm:            {"Comm", LaneDefinitions, []string{"id", "key", "local", "remote", "kind", "site"}},
	KindSymbol:          {"Symbol", LaneDefinitions, []string{"object", "address", "entry", "size", "depth"}},
	KindNote:            {"Note", LaneDefinitions, []string{"text", "kind", "object"}},
	KindExit:            {"Exit", LaneDefinitions, []string{"time", "chunks"}},
	KindMark:            {"Mark", LaneDefinitions, []string{"what", "time"}},
	KindOffset:          {"Offset", LaneDefinitions, []string{"monotonic_ns", "reference_ns", "round_trip_ns", "clock"}},
	KindNeighbours:      {"Neighbours", LaneDefinitions, []string{"comm", "sources"}},
	KindVariable:        {"Variable", LaneDefinitions, []string{"id", "index", "name", "class", "description"}},
	KindInside:          {"Inside", LaneDefinitions, []string{"view", "reason"}},
	KindUsage:           {"Usage", LaneDefinitions, []string{"cpu_ns", "sampled_ns"}},
	KindDetail:          {"Detail", LaneDefinitions, []string{"object", "debug", "symbols"}},
	KindTailCalls:       {"TailCalls", LaneDefinitions, []string{"object", "address", "next_object", "next_address", "function", "calls"}},
	KindWatched:         {"Watched", LaneDefinitions, nil},
	KindPlacement:       {"Placement", LaneDefinitions, []string{"cores", "host_cores", "threads", "peak_bytes", "quota", "cgroup"}},
	KindOpenMP:          {"Openmp", LaneDefinitions, []string{"runtime"}},
	KindPythonFunction:  {"PythonFunction", LaneDefinitions, []string{"id", "name", "qualified", "file", "first_line"}},
	KindName:            {"Name", LaneDefinitions, []string{"comm", "name"}},
	KindCall:            {"Call", LaneCalls, []string{"gap", "duration"}},
}

// Lane says which records a stream holds.
type Lane uint32

// The lanes.
const (
	LaneDefinitions Lane = iota
	LaneCalls
	LaneSamples
)

// Stop says why recording ended early. Zero means that it did not.
type Stop uint32

// The reasons to stop.
const (
	StopLimit Stop = iota + 1
	StopWrite
	StopMemory
)

// Pattern says whom a member of a collective needs.
type Pattern uint8

// The patterns. The last three are for the root's group of an intercommunicator.
const (
	PatternAllToAll Pattern = iota
	PatternRootToAll
	PatternAllToRoot
	PatternPrefix
	PatternNeighbours
	PatternInterRootSends
	PatternInterRootReceives
	PatternBystander
)

// Skipped says what a tally of a pause counts.
type Skipped uint64

// The things that a pause tallies.
const (
	SkippedSends Skipped = iota
	SkippedReceives
	SkippedCollectives
)

// Signal says what a call does with a signal between the origin and the target of a window.
type Signal uint64

// What a call may do with a signal.
const (
	SignalGive Signal = iota
	SignalTake
	SignalPeek
)

// Mark is a turn in a process's life.
type Mark uint64

// The marks.
const (
	MarkPause Mark = iota
	MarkResume
	MarkFinalized
	// MarkRestarted withdraws a MarkFinalized: MPI has started again, as sessions allow.
	MarkRestarted
)

// View says how many of the messages inside collectives a process could see.
type View uint64

// The views.
const (
	ViewWhole View = iota
	ViewPartial
	ViewMissing
)

// Values with a fixed meaning.
const (
	// None is a wildcard or absent peer, root or tag.
	None = -1
	// OwnRank is the rank of a stream that belongs to the rank in its log's Rank record.
	OwnRank = -1
	// WorldKey is the key of the world communicator.
	WorldKey = 1
	// AddressTruncated, in object 0, is the root of a stack that was cut short.
	AddressTruncated = 0
	// AddressUnknown, in object 0, is code in no file.
	AddressUnknown = 1
	// AddressUnsampled, in object 0, is CPU time that a thread's clock showed and no sample caught.
	AddressUnsampled = 2
	// AddressBlocked, in object 0, is sleep in which its thread was not seen.
	AddressBlocked = 3
	// AddressIdle and the next two, in object 0, follow frames of the OpenMP runtime, and say what the user's
	// view has for the stack so far. This one says that the thread is idle.
	AddressIdle = 4
	// AddressRegion gives it the stack of a site that opened a region.
	AddressRegion = 5
	// AddressRuntime gives it what called a frame of the runtime.
	AddressRuntime = 6
)
