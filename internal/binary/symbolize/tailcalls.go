package symbolize

import (
	"cmp"
	"debug/dwarf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A function that ends by jumping to another has left the stack when that one runs. DWARF says
// which function each call enters, and where each function's tail calls lead. If a call entered
// another function than the next on the stack, the two are joined by some path of tail calls.
// The functions that lie on every such path certainly ran, and only they are restored. A tail call
// through a pointer, or into code that DWARF does not describe, may lead anywhere.

// Process is the objects that one process had loaded. It is not safe for concurrent use.
type Process struct {
	images    []*Image
	exporters map[string]*Image
}

// NewProcess takes distinct images, in any order.
func NewProcess(images []*Image) *Process { return &Process{images, map[string]*Image{}} }

// Place is an address in an object.
type Place struct {
	Image   *Image
	Address uint64
}

// Callee is a function on a stack: a place in it, with its raw symbol. An MPI function has only a name.
type Callee struct {
	Place
	Name string
}

// TailCall is a function that left the stack, at the place from which it jumped.
type TailCall struct {
	Place
	// Vague is set if it may have left by one of several jumps. Place is then its entry.
	Vague  bool
	Symbol Symbol
}

// TailCalls returns the functions that certainly ran between a call, given by its last byte, and
// the next function on the stack. The outermost comes first.
func (p *Process) TailCalls(call Place, callee Callee) (calls []TailCall) {
	survives(func() {
		caller := call.Image.functionAt(call.Address)
		if caller == nil || callee.isOnTheWay() {
			return
		}
		g := &tailGraph{process: p, callee: callee, vertices: map[*node]*vertex{}}
		g.callee.Name = strings.TrimSuffix(callee.Name, stubSuffix)
		if callee.Image != nil {
			g.calleeNode = callee.Image.functionAt(callee.Address)
		}
		switch m, direct := call.Image, call.Image.calls[call.Address]; {
		case direct.entry != 0:
			calls = g.certain(g.vertex(m, m.functionAt(direct.entry)))
		case direct.imported != "":
			calls = g.certain(g.named(m, direct.imported))
		default:
			calls = g.certain(g.target(m, caller.unit, caller.unit.targets[call.Address]))
		}
	})
	return calls
}

// isOnTheWay recognises code that runs before the function that was called is entered.
func (c Callee) isOnTheWay() bool {
	return c.Name == unknownStub || c.Image != nil && strings.HasPrefix(filepath.Base(c.Image.object.Path), "ld-")
}

func (m *Image) functionAt(address uint64) (function *node) {
	if m.load(); m.debug != nil {
		function, _ = m.debug.functionAt(address)
	}
	return function
}

// exporter returns the one object that offers a function, or nil.
func (p *Process) exporter(raw string) *Image {
	if _, known := p.exporters[raw]; !known {
		p.exporters[raw] = nil
		offering := slices.DeleteFunc(slices.Clone(p.images), func(m *Image) bool { return m.object.hasNoFile() || !m.offers(raw) })
		if len(offering) == 1 {
			p.exporters[raw] = offering[0]
		}
	}
	return p.exporters[raw]
}

// MaxTailFunctions bounds the functions explored for one call. The rest may lead anywhere.
const MaxTailFunctions = 64

// tailGraph holds the functions that tail calls can reach from one call.
type tailGraph struct {
	process    *Process
	callee     Callee
	calleeNode *node
	vertices   map[*node]*vertex
	// end stands for the callee, and for unknown code that may lead to it.
	end vertex
}

type vertex struct {
	image    *Image
	function *node
	exits    []exit
}

// An exit is a tail call, at address 0 if that is unknown. It leads to nil if it cannot reach the callee.
type exit struct {
	address uint64
	to      *vertex
}

// target returns the vertex of the function that a reference in one of an image's units means.
func (g *tailGraph) target(m *Image, u *unit, reference any) *vertex {
	function := u.follow(reference)
	if function == nil || function.Tag != dwarf.TagSubprogram {
		return &g.end // Clang refers to the variable that holds a pointer.
	}
	if len(function.spans) > 0 {
		return g.vertex(m, function)
	}
	d := m.debug
	if d.inherited(function, dwarf.AttrExternal) == nil {
		return g.vertex(m, d.wholeCopy(u, function))
	}
	return g.named(m, cmp.Or(d.linkageName(function), d.text(function, dwarf.AttrName)))
}

// named returns the vertex of the function that code in m means by a raw symbol.
func (g *tailGraph) named(m *Image, raw string) *vertex {
	if raw == g.callee.Name || isMPI(raw) && mpiName(raw) == mpiName(g.callee.Name) {
		return &g.end
	}
	if m.table.shared(raw) == nil {
		m = g.process.exporter(raw)
	}
	switch {
	case isMPI(raw) && (m == nil || strings.HasPrefix(filepath.Base(m.object.Path), "libmpi")):
		return nil // What runs within one MPI function is not taken for another.
	case m == nil:
		return &g.end
	case IsSystemRuntime(m.object.Path):
		if g.callee.Image != nil && IsSystemRuntime(g.callee.Image.object.Path) {
			return &g.end
		}
		return nil
	}
	if m.load(); m.table == nil || m.table.shared(raw) == nil {
		return &g.end
	}
	return g.vertex(m, m.functionAt(m.table.shared(raw).low))
}

// wholeCopy returns the code of a static function that is no clone or part of it, or nil.
func (d *debugInfo) wholeCopy(u *unit, function *node) (whole *node) {
	for _, other := range d.copies(u, d.declaration(function)) {
		if symbol, _ := d.symbols.covering(other.spans[0].low); symbol.raw != "" && parentSymbol(symbol.raw) == symbol.raw {
			if whole != nil && whole != other {
				return nil
			}
			whole = other
		}
	}
	return whole
}

func (g *tailGraph) vertex(m *Image, function *node) *vertex {
	if v := g.vertices[function]; v != nil {
		return v
	}
	// Where the linker merged equal functions, several describe the same code.
	isCallee := function != nil && m == g.callee.Image && (function == g.calleeNode || function.holds(g.callee.Address))
	if function == nil || isCallee || len(g.vertices) >= MaxTailFunctions {
		return &g.end
	}
	jumps := function.unit.jumps[function]
	if len(jumps) == 0 && !function.listsAllJumps() {
		return &g.end
	}
	v := &vertex{image: m, function: function}
	g.vertices[function] = v
	for _, j := range jumps {
		v.exits = append(v.exits, exit{j.address, g.target(m, function.unit, j.target)})
	}
	if !function.listsAllJumps() {
		v.exits = append(v.exits, exit{0, &g.end})
	}
	return v
}

// path returns the vertices of some path from v to the end that avoids those in seen, less the end.
func (g *tailGraph) path(v *vertex, seen map[*vertex]bool) (path []*vertex, exists bool) {
	if v == nil || v == &g.end || seen[v] {
		return nil, v == &g.end
	}
	seen[v] = true
	for _, e := range v.exits {
		if rest, exists := g.path(e.to, seen); exists {
			return append([]*vertex{v}, rest...), true
		}
	}
	return nil, false
}

// certain returns the tail calls of the functions that no path from start avoids.
func (g *tailGraph) certain(start *vertex) (calls []TailCall) {
	path, _ := g.path(start, map[*vertex]bool{})
	for _, v := range path {
		if _, avoidable := g.path(start, map[*vertex]bool{v: true}); avoidable {
			continue
		}
		// The last time that it ran, it left by an exit that need not lead back to it.
		exits := slices.DeleteFunc(slices.Clone(v.exits), func(e exit) bool {
			_, leads := g.path(e.to, map[*vertex]bool{v: true})
			return !leads
		})
		call := TailCall{Place: Place{v.image, exits[0].address}}
		if call.Vague = len(exits) > 1 || !v.function.holds(call.Address); call.Vague {
			call.Address = v.function.spans[0].low
		}
		if call.Symbol = v.image.describe(call.Address, unwindTable{}); len(call.Symbol.Frames) > 0 {
			calls = append(calls, call)
		}
	}
	return calls
}

var (
	mpiPrefix = regexp.MustCompile(`(?i)^p?mpix?_`)
	// bindingSuffix matches what Fortran's bindings and those for large counts add to a name.
	bindingSuffix = regexp.MustCompile(`(_c|_cptr|_f08|_f08ts|_large)*_*$`)
)

func isMPI(raw string) bool { return mpiPrefix.MatchString(raw) }

// mpiName is equal for the symbols of one MPI function in every language.
func mpiName(raw string) string {
	return bindingSuffix.ReplaceAllString(strings.TrimPrefix(strings.ToLower(raw), "p"), "")
}
