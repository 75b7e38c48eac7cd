package experiment

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/waitall/waitall/internal/format/wire"
)

// frozenModules is the Object of the standard library's modules that are built into the interpreter.
const frozenModules = "<frozen>"

var (
	pythonPackage = regexp.MustCompile(`^.*/(site|dist)-packages/[^/]+`)
	pythonLibrary = regexp.MustCompile(`^(.*/lib(64)?/python3\.\d+)(/|$)`)
	// pythonItself names a file that holds nothing but the interpreter, and pythonAPI the functions that surely are its own.
	pythonItself = regexp.MustCompile(`^(lib|platform-)?python[\d.]*[a-z]?($|\.so)`)
	pythonAPI    = regexp.MustCompile(`^_?Py[A-Za-z]*_`)
)

// IsPythonLibrary reports whether a frame's Object is part of Python's standard library or of an
// installed package, be it Python code or an extension module.
func IsPythonLibrary(object string) bool {
	return object == frozenModules || pythonPackage.MatchString(object) || pythonLibrary.MatchString(object)
}

// pythonObject returns what stands for a library in Python code: its package, the standard library, or else its own file.
func pythonObject(file string) string {
	if strings.HasPrefix(file, "<frozen ") {
		return frozenModules
	}
	if folder := pythonPackage.FindString(file); folder != "" {
		return folder
	}
	if found := pythonLibrary.FindStringSubmatch(file); found != nil {
		return found[1]
	}
	return file
}

type pythonFunction struct {
	name      string
	qualified bool
	file      string
	firstLine uint64
}

// origin has the line where the name alone does not tell the methods of one file apart.
func (f pythonFunction) origin() origin {
	if f.qualified || f.name == "<module>" {
		return origin{source: f.file}
	}
	return origin{source: fmt.Sprintf("%s:%d", f.file, f.firstLine)}
}

// pythonView follows one log's frames, which hold both the Python and the native stack, and keeps those of one view.
type pythonView struct {
	stacks *stackInterner
	log    *logFile
	// interpreters has, for a frame below an interpreter's mark, that interpreter's object.
	interpreters map[uint64]uint64
}

// place returns the stack of a frame that is Python's or the interpreter's, given those of the earlier frames.
func (v pythonView) place(frame frameRecord, stacks []StackID) (stack StackID, ok bool) {
	if len(v.log.pythonFunctions) == 0 || frame.parent >= uint64(len(stacks)) || frame.parent != 0 && stacks[frame.parent] == 0 {
		return 0, false
	}
	interpreter := v.interpreters[frame.parent]
	if v.log.codeOf(frame.parent) == (code{address: wire.AddressInterpreter}) {
		interpreter = frame.object
	}
	if interpreter != 0 && !v.stacks.machine {
		v.interpreters[frame.id] = interpreter
	}
	parent := stacks[frame.parent]
	function, isPython := v.log.pythonFunctions[frame.address>>wire.PythonLineBits]
	switch {
	case frame.object != 0:
		return parent, v.hides(frame.id, frame.code)
	case frame.address == wire.AddressInterpreter, v.stacks.machine && (isPython || frame.address == wire.AddressPythonCut):
		return parent, true
	case frame.address == wire.AddressPythonCut:
		return v.stacks.named(stacks[0], TruncatedFunction, false), true
	case isPython && v.stacks.depths[parent] < maxDepth:
		return v.stacks.child(parent, v.leaf(function, frame.address&(1<<wire.PythonLineBits-1))), true
	}
	return 0, false
}

// hides reports whether code that runs in or just below a frame is the interpreter's, for which Python's functions stand.
func (v pythonView) hides(frame uint64, at code) bool {
	interpreter, isBelow := v.interpreters[frame]
	if !isBelow || v.log.objects[at.object] != v.log.objects[interpreter] {
		return false
	}
	// A program with the interpreter linked into it has functions of its own there.
	levels := v.log.symbols[at].levels
	return pythonItself.MatchString(filepath.Base(v.log.objects[interpreter].path)) ||
		len(levels) > 0 && pythonAPI.MatchString(levels[len(levels)-1].Function)
}

func (v pythonView) leaf(function pythonFunction, line uint64) uint32 {
	key := leafKey{object: object{path: function.origin().source}, address: line, function: function.name}
	return v.stacks.leaf(key, func() []Frame {
		frames := []Frame{{Function: function.name, File: function.file, Line: int(line), Object: pythonObject(function.file), Python: true}}
		v.stacks.tree.placed = append(v.stacks.tree.placed, placedFrame{&frames[0], function.origin()})
		return frames
	})
}
