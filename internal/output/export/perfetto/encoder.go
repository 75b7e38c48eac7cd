package perfetto

import (
	"bufio"
	"io"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/table"
)

// message is an encoded protobuf message. Its methods append a field.
type message []byte

func (m message) varint(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

func (m message) fixed(field protowire.Number, value uint64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), value)
}

func (m message) nested(field protowire.Number, value message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// text also makes the value valid UTF-8, as protobuf demands.
func (m message) text(field protowire.Number, value string) message {
	return m.nested(field, message(table.Printable(value)))
}

// trackID is a track's UUID. Zero is none.
type trackID uint64

// encoder writes one sequence of packets, and holds one at a time.
type encoder struct {
	out *bufio.Writer
	// err is the first error of out.
	err    error
	tracks trackID
	// origin is the time that is written as zero. Perfetto has no negative times, and a process can begin before the ranks do.
	origin time.Duration

	texts  map[internedText]uint64
	frames map[internedFrame]uint64
	lastID uint64
	// fresh holds the entries interned since the last packet, which the next one carries.
	fresh   message
	started bool

	event, packet, framed message // reused
}

type internedText struct {
	field protowire.Number
	text  string
}

type internedFrame struct {
	function, file string
	line           int
}

func newEncoder(w io.Writer) *encoder {
	const bufferSize = 1 << 16
	return &encoder{out: bufio.NewWriterSize(w, bufferSize), texts: map[internedText]uint64{}, frames: map[internedFrame]uint64{}}
}

// send completes a packet and writes it.
func (e *encoder) send(packet message) {
	flags := uint64(sequenceNeedsState)
	if !e.started {
		flags, e.started = sequenceCleared, true
	}
	packet = packet.varint(packetSequenceID, 1).varint(packetSequenceFlags, flags)
	if len(e.fresh) > 0 {
		packet, e.fresh = packet.nested(packetInternedData, e.fresh), e.fresh[:0]
	}
	e.packet, e.framed = packet, e.framed[:0].nested(tracePacket, packet)
	_, e.err = e.out.Write(e.framed)
}

// track declares a track, which is shown after its siblings of a lower order.
func (e *encoder) track(parent trackID, order int, name string) trackID {
	return e.declare(parent, order, name, message{}.varint(trackChildOrdering, orderingExplicit))
}

func (e *encoder) counterTrack(parent trackID, order int, name string, unit uint64) trackID {
	return e.declare(parent, order, name, message{}.nested(trackCounter, message{}.varint(counterUnit, unit)))
}

func (e *encoder) declare(parent trackID, order int, name string, descriptor message) trackID {
	e.tracks++
	descriptor = descriptor.varint(trackUUID, uint64(e.tracks)).text(trackName, name)
	if parent != 0 {
		descriptor = descriptor.varint(trackParent, uint64(parent)).varint(trackOrderRank, uint64(order))
	}
	e.send(e.packet[:0].nested(packetTrackDescriptor, descriptor))
	return e.tracks
}

// begin starts an event, which emit must finish before the next is begun.
func (e *encoder) begin(kind uint64, track trackID) message {
	return e.event[:0].varint(eventType, kind).varint(eventTrack, uint64(track))
}

func (e *encoder) named(kind uint64, track trackID, name string) message {
	return e.begin(kind, track).varint(eventName, e.intern(internedEventNames, name))
}

func (e *encoder) emit(at time.Duration, event message) {
	e.event = event
	e.send(e.packet[:0].varint(packetTimestamp, uint64(max(at-e.origin, 0))).nested(packetTrackEvent, event))
}

// argument appends a named number, as an event's annotation or as an entry of one.
func (e *encoder) argument(to message, field protowire.Number, name string, value int64) message {
	var room [24]byte
	return to.nested(field, message(room[:0]).varint(annotationName, e.intern(internedAnnotationNames, name)).varint(annotationInt, uint64(value)))
}

func (e *encoder) intern(field protowire.Number, text string) uint64 {
	key := internedText{field, text}
	id, known := e.texts[key]
	if !known {
		id = e.define(field, message{}.text(entryText, text))
		e.texts[key] = id
	}
	return id
}

func (e *encoder) define(field protowire.Number, entry message) uint64 {
	e.lastID++
	e.fresh = e.fresh.nested(field, append(message{}.varint(entryID, e.lastID), entry...))
	return e.lastID
}

// callstack defines a stack from its frames, leaf first.
func (e *encoder) callstack(frames []experiment.Frame) uint64 {
	var stack message
	for _, frame := range slices.Backward(frames) {
		key := internedFrame{frame.Function, frame.File, frame.Line}
		if e.frames[key] == 0 {
			entry := message{}.varint(frameFunction, e.intern(internedFunctionNames, frame.Function))
			if frame.File != "" {
				entry = entry.varint(frameSource, e.intern(internedSourcePaths, frame.File)).varint(frameLine, uint64(frame.Line))
			}
			e.frames[key] = e.define(internedFrames, entry)
		}
		stack = stack.varint(callstackFrames, e.frames[key])
	}
	return e.define(internedCallstacks, stack)
}
