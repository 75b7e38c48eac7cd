package perfetto

// The field numbers that we use of Perfetto's perfetto_trace.proto, each named for its message and field.
const (
	tracePacket = 1

	packetTimestamp       = 8
	packetSequenceID      = 10
	packetTrackEvent      = 11
	packetInternedData    = 12
	packetSequenceFlags   = 13
	packetTrackDescriptor = 60

	trackUUID          = 1
	trackName          = 2
	trackParent        = 5
	trackCounter       = 8
	trackChildOrdering = 11
	trackOrderRank     = 12

	counterUnit = 3

	eventAnnotations      = 4
	eventType             = 9
	eventName             = 10
	eventTrack            = 11
	eventCounterValue     = 30
	eventDoubleValue      = 44
	eventFlows            = 47
	eventTerminatingFlows = 48
	eventCallstack        = 56

	annotationName  = 1
	annotationInt   = 4
	annotationText  = 6
	annotationDict  = 11
	annotationArray = 12

	internedEventNames      = 2
	internedAnnotationNames = 3
	internedFunctionNames   = 5
	internedFrames          = 6
	internedCallstacks      = 7
	internedSourcePaths     = 18

	// Every interned entry begins with its ID, and those of text go on with the text.
	entryID   = 1
	entryText = 2

	callstackFrames = 2

	frameFunction = 2
	frameSource   = 5
	frameLine     = 6
)

// The values of its enumerations.
const (
	typeSliceBegin = 1
	typeSliceEnd   = 2
	typeInstant    = 3
	typeCounter    = 4

	sequenceCleared    = 1
	sequenceNeedsState = 2

	orderingExplicit = 3

	unitUnspecified = 0
	unitBytes       = 3
)
