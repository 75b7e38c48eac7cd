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
	for _, row := range readPage(t, "docs/architecture.md").rows {
		for _, name := range row[0].spans {
			allowed[strings.TrimPrefix(name, "internal/")] = row[len(row)-1].spans
		}
	}
	folders := slices.Sorted(maps.Keys(allowed))
	imported := map[string][]string{}
	for name, imports := range ourPackages(t, "Imports") {
		at := slices.IndexFunc(folders, func(folder string) bool { return within(name, folder) })
		if at < 0 {
			t.Errorf("docs/architecture.md has no row for %s", name)
			continue
		}
		own := folders[at]
		imported[own] = append(imported[own], imports...)
		for _, other := range imports {
			if !within(other, own) && !slices.ContainsFunc(allowed[own], func(folder string) bool { return within(other, folder) }) {
				t.Errorf("%s imports %s, which docs/architecture.md does not allow", name, other)
			}
		}
	}
	for _, folder := range folders {
		imports, exists := imported[folder]
		if !exists {
			t.Errorf("docs/architecture.md has a row for %s, which does not exist", folder)
		}
		for _, other := range allowed[folder] {
			if !slices.ContainsFunc(imports, func(name string) bool { return within(name, other) }) {
				t.Errorf("docs/architecture.md lets %s import %s, which it does not", folder, other)
			}
		}
	}
}

// These hold however the tables change, and through any chain of imports.
func TestLayersStayApart(t *testing.T) {
	dependencies := ourPackages(t, "Deps")
	if ours := dependencies["metrics"]; len(ours) > 0 {
		t.Errorf("metrics depends on %v", ours)
	}
	// Every package of analysis depends on one of these.
	analysis := []string{"metrics", "trace", "inside", "filter", "table"}
	for name, banned := range map[string][]string{
		"cmd/collect": analysis,
		"experiment":  analysis,
		"mpi":         append([]string{"experiment", "collector"}, analysis...),
		"cmd/erprint": {"collector", "launch", "buildcache", "sim", "testenv", "experimenttest"},
	} {
		for _, other := range banned {
			if _, exists := dependencies[other]; !exists {
				t.Errorf("there is no package %s", other)
			}
			if slices.Contains(dependencies[name], other) {
				t.Errorf("%s depends on %s", name, other)
			}
		}
	}
}
