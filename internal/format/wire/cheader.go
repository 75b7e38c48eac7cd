package wire

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// CHeader returns the definitions of this package as a C header.
func CHeader() string {
	var c strings.Builder
	c.WriteString("/* Code generated from package wire. DO NOT EDIT. */\n")
	c.WriteString("#ifndef WAITALL_WIRE_H\n#define WAITALL_WIRE_H\n\n#include <stdint.h>\n\n")
	fmt.Fprintf(&c, "#define WIRE_VERSION %d\n", Version)
	fmt.Fprintf(&c, "#define WIRE_LOG_MAGIC %q\n", LogMagic)
	fmt.Fprintf(&c, "#define WIRE_SAMPLING_NOTE %q\n", SamplingNote)
	fmt.Fprintf(&c, "#define WIRE_CHUNK_MAGIC %#xu\n", ChunkMagic)
	fmt.Fprintf(&c, "#define WIRE_POLL_RUNS %d\n\nenum {\n", PollRuns)
	for kind, record := range Records {
		if record.Name != "" {
			name := strings.ToUpper(snake(record.Name))
			fmt.Fprintf(&c, "    WIRE_%s = %d, /* %s */\n", name, kind, strings.Join(record.Fields, ", "))
		}
	}
	c.WriteString("};\n")
	writeEnum(&c, "LANE", int(LaneDefinitions), "DEFINITIONS", "CALLS", "SAMPLES")
	writeEnum(&c, "STOP", int(StopLimit), "LIMIT", "WRITE", "MEMORY")
	writeEnum(&c, "PATTERN", int(PatternAllToAll), "ALL_TO_ALL", "ROOT_TO_ALL", "ALL_TO_ROOT", "PREFIX",
		"NEIGHBOURS", "INTER_ROOT_SENDS", "INTER_ROOT_RECEIVES", "BYSTANDER")
	writeEnum(&c, "NOTE", int(NotePlain), "PLAIN", "SAMPLING")
	writeEnum(&c, "MARK", int(MarkPause), "PAUSE", "RESUME", "FINALIZED", "RESTARTED")
	writeEnum(&c, "ADDRESS", AddressTruncated, "TRUNCATED", "UNKNOWN", "UNSAMPLED", "BLOCKED")
	writeEnum(&c, "ADDRESS", AddressIdle, "IDLE", "REGION", "RUNTIME")
	writeEnum(&c, "ADDRESS", AddressInterpreter, "INTERPRETER", "PYTHON_CUT")
	writeEnum(&c, "PYTHON", PythonLineBits, "LINE_BITS")
	writeEnum(&c, "SKIPPED", int(SkippedSends), "SENDS", "RECEIVES", "COLLECTIVES")
	writeEnum(&c, "ACCESS", 0, "PUT", "GET", "WRITE", "READ", "USE")
	writeEnum(&c, "SIGNAL", int(SignalGive), "GIVE", "TAKE", "PEEK")
	writeEnum(&c, "TAG", 0, "POSTED", "COMPLETED")
	writeEnum(&c, "COMM", 0, "PLAIN", "WINDOW", "FILE", "PERSISTENT")
	writeStruct(&c, reflect.TypeFor[LogHeader](), LogHeaderSize)
	writeStruct(&c, reflect.TypeFor[PollRun](), 0)
	writeStruct(&c, reflect.TypeFor[ChunkHeader](), ChunkHeaderSize)
	c.WriteString("\n#endif\n")
	return c.String()
}

func writeEnum(c *strings.Builder, prefix string, first int, names ...string) {
	c.WriteString("\nenum {\n")
	for i, name := range names {
		fmt.Fprintf(c, "    WIRE_%s_%s = %d,\n", prefix, name, first+i)
	}
	c.WriteString("};\n")
}

func writeStruct(c *strings.Builder, layout reflect.Type, paddedSize uintptr) {
	fmt.Fprintf(c, "\n%s {\n", cType(layout))
	var end uintptr
	for field := range layout.Fields() {
		element, length := field.Type, ""
		if element.Kind() == reflect.Array {
			element, length = element.Elem(), fmt.Sprintf("[%d]", element.Len())
		}
		fmt.Fprintf(c, "    %s %s%s;\n", cType(element), snake(field.Name), length)
		end = field.Offset + field.Type.Size()
	}
	if paddedSize > end {
		fmt.Fprintf(c, "    char padding[%d];\n", paddedSize-end)
	}
	c.WriteString("};\n")
}

func cType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return "struct wire_" + snake(t.Name())
	case reflect.Uint8:
		return "char"
	default:
		return t.Kind().String() + "_t"
	}
}

func snake(name string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
}
