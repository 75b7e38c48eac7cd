package docstest

import (
	"path/filepath"
	"strings"
	"testing"
)

const preamble = "package main\n\nimport \"" + module + "mpi\"\n\n"

func TestGoSnippetsRunOrAreQuotations(t *testing.T) {
	paths, err := filepath.Glob(root + "/examples/*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var examples string
	for _, path := range paths {
		examples += readFile(t, path)
	}
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if b.language != "go" || strings.Contains(examples, b.text) {
				continue
			}
			program, dir := b.text, t.TempDir()
			if !strings.HasPrefix(program, "package ") {
				program = preamble + program
			}
			writeFile(t, dir, "main.go", program)
			if _, err := goTool("build", "-o", filepath.Join(dir, "app"), filepath.Join(dir, "main.go")); err != nil {
				t.Errorf("%s: %v\n%s", p.name, err, b.text)
			} else if output, status := runLine(t, dir, "./app"); status != 0 {
				t.Errorf("%s: status %d: %s\n%s", p.name, status, output, b.text)
			}
		}
	}
}
