package experimenttest

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"regexp"
	"strconv"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

const namePattern = `(` + quotedPattern + `|<[\w-]+>|[^>@!"]+?)`

var framePattern = regexp.MustCompile(`^(\+)?(?:` + namePattern + `!)?` + namePattern + `(?:@` + namePattern + `(?::(\d+))?)?(?:>|$)`)

// A node is the frames at one address, innermost first.
type node struct {
	object string
	levels []wire.Level
}

func parseStack(l *line, text string) []node {
	var nodes []node
	for text != "" && text != "-" {
		match := framePattern.FindStringSubmatch(text)
		if match == nil || match[1] != "" && len(nodes) == 0 {
			l.fail("%q does not start with a frame", text)
			return nil
		}
		text = text[len(match[0]):]
		number, _ := strconv.Atoi(match[5]) // No line is line 0.
		level := wire.Level{Function: unquote(match[3]), Linkage: unquote(match[3]), File: unquote(match[4]), Line: number}
		if match[1] == "" {
			nodes = append(nodes, node{object: cmp.Or(unquote(match[2]), "app")})
		}
		last := &nodes[len(nodes)-1]
		last.levels = append([]wire.Level{level}, last.levels...)
	}
	return nodes
}

// stack defines a stack and returns its site, if it ends in an MPI function, or else its frame.
func (w *rankWriter) stack(l *line, text string, isCall bool) (site, frame uint32) {
	nodes := parseStack(l, text)
	for i, n := range nodes {
		function := n.levels[0].Function
		if i == len(nodes)-1 && (isCall || strings.HasPrefix(function, "MPI_")) {
			return w.once(func() uint32 { return w.log.Site(frame, function) }, "site", frame, function), 0
		}
		object, address := w.code(n)
		frame = w.once(func() uint32 { return w.log.Frame(frame, object, address) }, "frame", frame, object, address)
	}
	if isCall {
		l.fail("a call needs its MPI function")
	}
	return 0, frame
}

// code makes up an address from names, so that every rank agrees on it.
func (w *rankWriter) code(n node) (object uint32, address uint64) {
	function := n.levels[len(n.levels)-1].Function
	switch function {
	case experiment.TruncatedFunction:
		return 0, wire.AddressTruncated
	case experiment.UnknownFunction:
		return 0, wire.AddressUnknown
	}
	const functionSize = 1 << 28
	entry := hash(function) * functionSize
	address = entry + hash(fmt.Sprint(n.levels))%functionSize
	object = w.once(func() uint32 { return w.log.Object(0, 0, n.object, []byte(n.object)) }, "object", n.object)
	w.once(func() uint32 {
		w.log.Symbol(object, address, entry, functionSize, n.levels)
		return 0
	}, "symbol", object, address)
	return object, address
}

func hash(text string) uint64 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text)) // A hash cannot fail.
	return uint64(h.Sum32())
}

// once returns what define returned the first time that it was called with key.
func (w *rankWriter) once(define func() uint32, key ...any) uint32 {
	name := fmt.Sprintf("%#v", key)
	id, defined := w.defined[name]
	if !defined {
		id = define()
		w.defined[name] = id
	}
	return id
}
