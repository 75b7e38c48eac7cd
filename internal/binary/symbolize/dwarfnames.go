package symbolize

import (
	"cmp"
	"debug/dwarf"
)

// attrMIPSLinkageName is what compilers wrote before DWARF 4.
const attrMIPSLinkageName dwarf.Attr = 0x2007

// outerName names a function that has code of its own under the symbol raw.
func (d *debugInfo) outerName(function *node, raw string) Frame {
	// Under LTO only the declaration's unit knows the source language.
	lang := d.declaration(function).unit.language
	if raw != "" && (lang == languageC || lang == languageCPlusPlus) {
		return d.symbols.frame(raw, lang)
	}
	if frame := d.name(function); frame.Function != "" {
		return newFrame(frame.Function, cmp.Or(raw, frame.Linkage))
	}
	return d.symbols.frame(raw, lang)
}

// name names a function from its debug data. Function is empty if that has no name.
func (d *debugInfo) name(function *node) Frame {
	frame, ok := d.names[function]
	if !ok {
		d.names[function] = Frame{} // ends a cycle in damaged data
		frame = d.spell(function)
		d.names[function] = frame
	}
	return frame
}

func (d *debugInfo) spell(function *node) Frame {
	declaration := d.declaration(function)
	name := d.text(function, dwarf.AttrName)
	linkage := d.linkageName(function)
	lang := declaration.unit.language
	switch {
	case d.lacksSupplement && lang != languageC && !isMangled(linkage):
		return Frame{} // The names of its scopes may be there.
	case lang == languageFortran && name != "":
		return newFrame(d.fortranName(declaration, name), linkage)
	case isMangled(linkage):
		return d.symbols.frame(linkage, lang)
	case declaration.origin() != nil || name == "":
		return Frame{}
	case lang != languageCPlusPlus || isMangled(name) || d.hasCLinkage(declaration):
		return d.symbols.frame(name, lang)
	case function != declaration:
		return d.name(declaration)
	}
	// GCC records no mangled name for functions local to a unit.
	if raw := d.outOfLineSymbol(declaration); raw != "" {
		return d.symbols.frame(raw, lang)
	}
	return Frame{Function: (&cxxSpeller{debug: d}).function(declaration, name)}
}

// hasCLinkage recognises main and extern "C" among functions with no mangled name.
func (d *debugInfo) hasCLinkage(declaration *node) bool {
	return declaration.has(dwarf.AttrExternal) && declaration.parent.parent == nil && !isTemplate(declaration)
}

// outOfLineSymbol returns the symbol of a copy of the function that was not inlined.
func (d *debugInfo) outOfLineSymbol(declaration *node) string {
	for _, function := range d.copies(declaration.unit, declaration) {
		if symbol, _ := d.symbols.covering(function.spans[0].low); symbol.raw != "" {
			return symbol.raw
		}
	}
	return ""
}

// copies returns the functions of a unit that give a declaration code of its own: itself, its clones and its parts.
func (d *debugInfo) copies(u *unit, declaration *node) []*node {
	if u.copies == nil {
		u.copies = map[*node][]*node{}
		for _, function := range u.functions {
			declared := d.declaration(function.value)
			u.copies[declared] = append(u.copies[declared], function.value)
		}
	}
	return u.copies[declaration]
}

// fortranName qualifies a procedure by its module or its host procedure. Those
// contained in the main program stay plain, as they are without debug data.
func (d *debugInfo) fortranName(declaration *node, name string) string {
	host := declaration.parent
	if _, region := splitOpenMP(name); region != "" {
		if host.Tag != dwarf.TagSubprogram {
			return functionName(name, languageFortran)
		}
		for host.parent.Tag == dwarf.TagSubprogram && host.has(dwarf.AttrArtificial) {
			host = host.parent
		}
		return d.name(host).Function + region
	}
	scope := ""
	if host.Tag == dwarf.TagModule {
		scope = d.text(host, dwarf.AttrName)
	} else if host.Tag == dwarf.TagSubprogram && d.inherited(host, dwarf.AttrMainSubprogram) == nil {
		scope = d.name(host).Function
	}
	if scope != "" {
		scope += "::"
	}
	return scope + cloneSuffix.ReplaceAllString(name, "")
}

func (d *debugInfo) linkageName(function *node) string {
	return cmp.Or(d.text(function, dwarf.AttrLinkageName), d.text(function, attrMIPSLinkageName))
}

func (d *debugInfo) text(n *node, attribute dwarf.Attr) string {
	value, _ := d.inherited(n, attribute).(string)
	return value
}
