package perfetto_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// schema lists the fields of Perfetto's published perfetto_trace.proto that a trace may use, as
// name:number:type, with * before the type of a repeated one. Enumerations are read as numbers.
var schema = map[string]string{
	"Trace": "packet:1:*TracePacket",
	"TracePacket": `timestamp:8:uint64 trusted_packet_sequence_id:10:uint32 track_event:11:TrackEvent
		interned_data:12:InternedData sequence_flags:13:uint32 track_descriptor:60:TrackDescriptor`,
	"TrackDescriptor":   "uuid:1:uint64 name:2:string parent_uuid:5:uint64 counter:8:CounterDescriptor child_ordering:11:int32 sibling_order_rank:12:int32",
	"CounterDescriptor": "unit:3:int32",
	"TrackEvent": `debug_annotations:4:*DebugAnnotation type:9:int32 name_iid:10:uint64 track_uuid:11:uint64 counter_value:30:int64
		double_counter_value:44:double flow_ids:47:*fixed64 terminating_flow_ids:48:*fixed64 callstack_iid:56:uint64`,
	"DebugAnnotation": "name_iid:1:uint64 int_value:4:int64 dict_entries:11:*DebugAnnotation array_values:12:*DebugAnnotation",
	"InternedData": `event_names:2:*EventName debug_annotation_names:3:*DebugAnnotationName function_names:5:*InternedString
		frames:6:*Frame callstacks:7:*Callstack source_paths:18:*InternedString`,
	"EventName":           "iid:1:uint64 name:2:string",
	"DebugAnnotationName": "iid:1:uint64 name:2:string",
	"InternedString":      "iid:1:uint64 str:2:bytes",
	"Frame":               "iid:1:uint64 function_name_id:2:uint64 source_path_iid:5:uint64 line_number:6:uint32",
	"Callstack":           "iid:1:uint64 frame_ids:2:*uint64",
}

// packet is a TracePacket in protobuf's JSON, which spells 64-bit numbers as strings.
type packet struct {
	Timestamp       int64 `json:",string"`
	SequenceFlags   int
	TrackDescriptor *struct {
		UUID, ParentUUID, Name          string
		ChildOrdering, SiblingOrderRank int
		Counter                         *struct{}
	}
	TrackEvent *struct {
		Type                                           int
		TrackUUID, NameIID, CallstackIID, CounterValue string
		DoubleCounterValue                             *float64
		FlowIDs, TerminatingFlowIDs                    []string
		DebugAnnotations                               []annotation
	}
	InternedData struct {
		EventNames, DebugAnnotationNames []struct{ IID, Name string }
		FunctionNames, SourcePaths       []struct {
			IID string
			Str []byte
		}
		Frames []struct {
			IID, FunctionNameID, SourcePathIID string
			LineNumber                         int
		}
		Callstacks []struct {
			IID      string
			FrameIDs []string
		}
	}
}

type annotation struct {
	NameIID, IntValue        string
	DictEntries, ArrayValues []annotation
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func traceDescriptor(t *testing.T) protoreflect.MessageDescriptor {
	file := &descriptorpb.FileDescriptorProto{Name: new("trace.proto")}
	for name, fields := range schema {
		message := &descriptorpb.DescriptorProto{Name: &name}
		for text := range strings.FieldsSeq(fields) {
			parts := strings.Split(text, ":")
			number, err := strconv.ParseInt(parts[1], 10, 32)
			check(t, err)
			field := &descriptorpb.FieldDescriptorProto{Name: &parts[0], Number: new(int32(number))}
			kind, repeated := strings.CutPrefix(parts[2], "*")
			if field.Label = descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(); repeated {
				field.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
			}
			if scalar, ok := descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(kind)]; ok {
				field.Type = new(descriptorpb.FieldDescriptorProto_Type(scalar))
			} else {
				field.Type, field.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new("."+kind)
			}
			message.Field = append(message.Field, field)
		}
		file.MessageType = append(file.MessageType, message)
	}
	built, err := protodesc.NewFile(file, nil)
	check(t, err)
	return built.Messages().ByName("Trace")
}

// decode fails on an unknown field, a wrong wire type or invalid UTF-8.
func decode(t *testing.T, data []byte) []packet {
	t.Helper()
	trace := dynamicpb.NewMessage(traceDescriptor(t))
	check(t, proto.Unmarshal(data, trace))
	check(t, protorange.Range(trace, func(values protopath.Values) error {
		if values.Index(-1).Step.Kind() == protopath.UnknownAccessStep {
			t.Errorf("the schema does not know %s", values.Path)
		}
		return nil
	}))
	text, err := protojson.Marshal(trace)
	check(t, err)
	var decoded struct{ Packet []packet }
	check(t, json.Unmarshal(text, &decoded))
	return decoded.Packet
}
