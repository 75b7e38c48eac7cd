// Package collector holds the C source that records a real MPI program from inside its processes.
//
// It has two parts. The preload knows no MPI: it takes clock samples, walks stacks and writes the
// log, and it exports a trampoline for each MPI function. The wrappers are compiled for one MPI
// library, and the preload opens them at a process's first MPI call.
//
// The package serves the collect command; its API may change.
package collector

import (
	"bytes"
	"embed"
	"io/fs"
	"maps"
	"path"
	"slices"
	"text/template"

	"github.com/waitall/waitall/internal/format/mpispec"
	"github.com/waitall/waitall/internal/format/wire"
)

//go:embed preload wrappers templates
var tree embed.FS

// Source is a shared library to build: write the files into a directory, and there run the C
// compiler with the arguments and an output.
type Source struct {
	Files     map[string][]byte
	Arguments []string
}

var commonArguments = []string{
	"-std=gnu11", "-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden",
	"-fasynchronous-unwind-tables", "-Wl,-z,now",
}

// Preload returns the source of the preloaded library. If the MPI library is known, exports tells
// which symbols it defines, so that a program that looks for an optional function is not misled.
func Preload(exports func(symbol string) bool) Source {
	files := read("preload/*")
	generate(files, exports, "trampolines.S")
	return source(files, "-ldl", "-lrt")
}

// Wrappers returns the source of the wrappers for the MPI library that defines these symbols. The
// compiler also needs that library and its headers.
func Wrappers(exports func(symbol string) bool) Source {
	files := read("preload/*.h", "wrappers/*")
	generate(files, exports, "wrappers.c", "real.h")
	// Vector loads of freshly stored fields stall, and cost more than they save.
	return source(files, "-fexceptions", "-fno-tree-vectorize", "-fno-tree-slp-vectorize", "-fno-plt", "-ldl")
}

func source(files map[string][]byte, more ...string) Source {
	files["wire.h"] = []byte(wire.CHeader())
	units := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return path.Ext(name) == ".h" || bytes.Contains(files["wrappers.c"], []byte(`#include "`+name+`"`))
	})
	return Source{Files: files, Arguments: slices.Concat(commonArguments, units, more)}
}

func read(patterns ...string) map[string][]byte {
	files := map[string][]byte{}
	for _, pattern := range patterns {
		for _, name := range must(fs.Glob(tree, pattern)) {
			files[path.Base(name)] = must(tree.ReadFile(name))
		}
	}
	return files
}

func generate(files map[string][]byte, exports func(string) bool, names ...string) {
	functions := slices.DeleteFunc(slices.Clone(mpispec.Functions()), func(f mpispec.Function) bool {
		return exports != nil && !exports("P"+f.Name)
	})
	for _, name := range names {
		var text bytes.Buffer
		must(0, template.Must(template.ParseFS(tree, "templates/"+name+".tmpl")).Execute(&text, functions))
		files[name] = text.Bytes()
	}
}

// must is for the embedded files, where an error is a fault in the build.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
