package otf2

import "math"

// The numbers that we use of OTF2's trace format 2, as libotf2 3.0 reads it.

// A ref names a definition. Those of each kind count from zero.
type ref uint32

const none ref = math.MaxUint32

// The frame of a file.
const (
	markEndOfBuffer = 1
	markEndOfFile   = 2
	markChunk       = 3
	markTime        = 5
	markAttributes  = 6
	littleEndian    = 0x42

	leastChunk, mostChunk = 256 << 10, 16 << 20
)

// The kinds of event.
const (
	eventEnter              = 12
	eventLeave              = 13
	eventSend               = 14
	eventIsend              = 15
	eventIsendComplete      = 16
	eventIrecvRequest       = 17
	eventRecv               = 18
	eventIrecv              = 19
	eventRequestCancelled   = 21
	eventCollectiveBegin    = 22
	eventCollectiveEnd      = 23
	eventMetric             = 31
	eventCollectiveRequest  = 85
	eventCollectiveComplete = 86
)

// isBare reports whether an event is of those few whose one field has no length before it.
func isBare(kind byte) bool {
	return kind == eventEnter || kind == eventLeave || kind == eventIsendComplete || kind == eventIrecvRequest || kind == eventRequestCancelled
}

// The kinds of definition. In this order, each comes after those that it refers to.
const (
	defClock         = 5
	defString        = 10
	defAttribute     = 11
	defNode          = 12
	defLocationGroup = 13
	defLocation      = 14
	defRegion        = 15
	defGroup         = 18
	defMetricMember  = 19
	defMetricClass   = 20
	defComm          = 22
	defSourceLine    = 33
	defContext       = 34
)

// The values of enumerations. Those named old are for readers from before OTF2 1.2.
const (
	typeUint64  = 4
	typeContext = 21

	paradigmMPI      = 4
	paradigmSampling = 21

	locationGroupProcess = 1
	locationThread       = 1

	roleFunction     = 1
	roleBarrier      = 15
	roleOneToAll     = 23
	roleAllToOne     = 24
	roleAllToAll     = 25
	roleCollective   = 26
	roleFile         = 27
	rolePointToPoint = 28
	roleOneSided     = 29
	oldRegionUnknown = 0

	groupOfLocations, oldGroupOfLocations = 4, 6
	groupOfRanks, oldGroupOfRanks         = 5, 4

	metricOther        = 0
	metricSinceLast    = 0x20
	metricAsynchronous = 2
	recordedByThread   = 2
	baseDecimal        = 1

	operationCreate  = 17
	operationDestroy = 18
)

// collectives are in order of OTF2's numbers for their operations.
var collectives = [...]struct {
	name string
	role byte
}{
	{"barrier", roleBarrier}, {"bcast", roleOneToAll}, {"gather", roleAllToOne}, {"gatherv", roleAllToOne},
	{"scatter", roleOneToAll}, {"scatterv", roleOneToAll}, {"allgather", roleAllToAll}, {"allgatherv", roleAllToAll},
	{"alltoall", roleAllToAll}, {"alltoallv", roleAllToAll}, {"alltoallw", roleAllToAll}, {"allreduce", roleAllToAll},
	{"reduce", roleAllToOne}, {"reduce_scatter", roleAllToAll}, {"scan", roleCollective}, {"exscan", roleCollective},
	{"reduce_scatter_block", roleAllToAll},
}
