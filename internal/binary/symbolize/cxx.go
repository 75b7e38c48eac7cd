package symbolize

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"
)

// cxxSpeller writes the name of a C++ function that has no mangled name, in
// the demangler's style, so that inlining a function does not rename it.
type cxxSpeller struct {
	debug *debugInfo
	steps int
}

// maxSpellingSteps ends the cycles that damaged type data can have.
const maxSpellingSteps = 1000

var demangledBaseTypes = map[string]string{
	"short int": "short", "short unsigned int": "unsigned short",
	"long int": "long", "long unsigned int": "unsigned long",
	"long long int": "long long", "long long unsigned int": "unsigned long long",
}

var typeSuffixes = map[dwarf.Tag]string{
	dwarf.TagPointerType: "*", dwarf.TagReferenceType: "&", dwarf.TagRvalueReferenceType: "&&",
	dwarf.TagConstType: " const", dwarf.TagVolatileType: " volatile", dwarf.TagArrayType: " []",
	dwarf.TagTypedef: "", dwarf.TagRestrictType: "",
}

func isTemplate(function *node) bool {
	name, _ := function.Val(dwarf.AttrName).(string)
	return strings.HasSuffix(name, ">") && strings.Contains(name, "<")
}

func (s *cxxSpeller) function(declaration *node, name string) string {
	return s.scope(declaration.parent) + name + s.parameters(declaration) + s.qualifier(declaration)
}

func (s *cxxSpeller) typeOf(n *node) *node { return n.unit.follow(n.Val(dwarf.AttrType)) }

func (s *cxxSpeller) parameters(function *node) string {
	var types []string
	for _, child := range function.children {
		if child.Tag == dwarf.TagUnspecifiedParameters {
			types = append(types, "...")
		} else if child.Tag == dwarf.TagFormalParameter && !child.has(dwarf.AttrArtificial) {
			// A parameter's own qualifiers are no part of the signature.
			types = append(types, strings.TrimSuffix(strings.TrimSuffix(s.typeName(s.typeOf(child)), " volatile"), " const"))
		}
	}
	return "(" + strings.Join(types, ", ") + ")"
}

// qualifier reads a method's constness from the type of `this`.
func (s *cxxSpeller) qualifier(function *node) string {
	for _, child := range function.children {
		if child.Tag == dwarf.TagFormalParameter && child.has(dwarf.AttrArtificial) {
			this := strings.TrimSuffix(s.typeName(s.typeOf(child)), " const")
			if strings.HasSuffix(this, " const*") {
				return " const"
			}
		}
	}
	return ""
}

// scope returns the prefix, ending in "::", of the names declared in n.
func (s *cxxSpeller) scope(n *node) string {
	switch {
	case n.parent == nil:
		return ""
	case n.Tag == dwarf.TagSubprogram:
		return s.debug.name(n).Function + "::"
	case n.Tag == dwarf.TagNamespace:
		return s.scope(n.parent) + cmp.Or(s.debug.text(n, dwarf.AttrName), "(anonymous namespace)") + "::"
	}
	return s.typeName(n) + "::"
}

func (s *cxxSpeller) typeName(n *node) string {
	if s.steps++; s.steps > maxSpellingSteps {
		return "?"
	}
	if n == nil {
		return "void"
	}
	if suffix, ok := typeSuffixes[n.Tag]; ok {
		target := s.typeOf(n)
		if target == nil && n.has(dwarf.AttrType) {
			return "?" + suffix
		}
		if target != nil && target.Tag == dwarf.TagSubroutineType {
			return s.typeName(s.typeOf(target)) + " (" + suffix + ")" + s.parameters(target)
		}
		// An unnamed structure is known by its typedef.
		if n.Tag != dwarf.TagTypedef || target == nil || target.has(dwarf.AttrName) || target.has(dwarf.AttrType) || target.Tag == dwarf.TagPointerType {
			return s.typeName(target) + suffix
		}
	}
	name := s.debug.text(n, dwarf.AttrName)
	if name == "" {
		name = s.unnamedType(n)
	}
	return s.scope(s.debug.declaration(n).parent) + cmp.Or(demangledBaseTypes[name], name)
}

// unnamedType numbers a lambda among those of its scope, in source order.
func (s *cxxSpeller) unnamedType(n *node) string {
	call := s.callOperator(n)
	if call == nil {
		return "{unnamed type}"
	}
	number := 1
	for _, other := range n.parent.children {
		order := cmp.Or(
			cmp.Compare(other.number(dwarf.AttrDeclLine), n.number(dwarf.AttrDeclLine)),
			cmp.Compare(other.number(dwarf.AttrDeclColumn), n.number(dwarf.AttrDeclColumn)),
			cmp.Compare(other.Offset, n.Offset))
		if order < 0 && !other.has(dwarf.AttrName) && s.callOperator(other) != nil {
			number++
		}
	}
	return fmt.Sprintf("{lambda%s#%d}", s.parameters(call), number)
}

func (s *cxxSpeller) callOperator(class *node) *node {
	i := slices.IndexFunc(class.children, func(member *node) bool {
		name, _ := member.Val(dwarf.AttrName).(string)
		return strings.HasPrefix(name, "operator()")
	})
	if i < 0 {
		return nil
	}
	return class.children[i]
}
