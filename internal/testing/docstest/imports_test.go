package docstest

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/waitall/waitall/"

// ourPackages lists each package's Imports or Deps among our own. Names lack the module and "internal/".
func ourPackages(t *testing.T, field string) map[string][]string {
	t.Helper()
	output, err := goTool("list", "-f", "{{.ImportPath}} {{join ."+field+` " "}}`, "./...")
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(output) {
		var names []string
		for _, path := range strings.Fields(line) {
			if name, ours := strings.CutPrefix(path, module); ours {
				names = append(names, strings.TrimPrefix(name, "internal/"))
			}
		}
		packages[names[0]] = names[1:]
	}
	return packages
}

// within reports whether a package is the named one, or lies below it.
func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// The rules are the tables of packages in the architecture, whose last column is what a row may import.
func TestImportsFollowTheArchitecture(t *testing.T) {
	allowed := map[string][]string{}
	for _, row := range readPage(t, "docs/internals/architecture.md").rows {
		for _, name := range row[0].spans {
			allowed[strings.TrimPrefix(name, "internal/")] = row[len(row)-1].spans
		}
	}
	folders := slices.Sorted(maps.Keys(allowed))
	imported := map[string][]string{}
	for name, imports := range ourPackages(t, "Imports") {
		at := slices.IndexFunc(folders, func(folder string) bool { return within(name, folder) })
		if at < 0 {
			t.Errorf("docs/internals/architecture.md has no row for %s", name)
			continue
		}
		own := folders[at]
		imported[own] = append(imported[own], imports...)
		for _, other := range imports {
			if !within(other, own) && !slices.ContainsFunc(allowed[own], func(folder string) bool { return within(other, folder) }) {
				t.Errorf("%s imports %s, which docs/internals/architecture.md does not allow", name, other)
			}
		}
	}
	for _, folder := range folders {
		if _, exists := imported[folder]; !exists {
			t.Errorf("docs/internals/architecture.md has a row for %s, which does not exist", folder)
		}
	}
}

// These hold however the tables change, and through any chain of imports.
func TestLayersStayApart(t *testing.T) {
	dependencies := ourPackages(t, "Deps")
	if ours := dependencies["metrics"]; len(ours) > 0 {
		t.Errorf("metrics depends on %v", ours)
	}
	for name, banned := range map[string][]string{
		"cmd/collect": {"metrics", "analysis", "output", "testing"},
		"experiment":  {"metrics", "analysis", "output", "collector"},
		"mpi":         {"metrics", "analysis", "output", "collector", "experiment"},
		"cmd/erprint": {"collector", "record/launch", "record/buildcache", "sim", "testing"},
	} {
		for _, folder := range banned {
			isWithin := func(other string) bool { return within(other, folder) }
			if !slices.ContainsFunc(slices.Collect(maps.Keys(dependencies)), isWithin) {
				t.Errorf("there is no package in %s", folder)
			}
			if slices.ContainsFunc(dependencies[name], isWithin) {
				t.Errorf("%s depends on %s", name, folder)
			}
		}
	}
}
