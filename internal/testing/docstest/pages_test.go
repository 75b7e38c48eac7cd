package docstest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

const (
	root   = "../../.."
	readme = "README.md"
)

// page is what the tests need of a Markdown file.
type page struct {
	// name is the path from the root.
	name           string
	anchors, links []string
	spans          []string
	blocks         []block
	rows           [][]cell
}

type block struct{ language, text string }

// cell is the code spans and links in one cell of a table.
type cell struct{ spans, links []string }

func readPages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob(root + "/docs/*/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	pages := []page{readPage(t, readme)}
	for _, path := range paths {
		pages = append(pages, readPage(t, strings.TrimPrefix(path, root+"/")))
	}
	return pages
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	source := []byte(readFile(t, filepath.Join(root, name)))
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	all := cellOf(document, source)
	p := page{name: name, links: all.links, spans: all.spans}
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			p.anchors = append(p.anchors, anchorOf(textOf(node, source)))
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, block{text: string(node.Lines().Value(source))})
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, block{string(node.Language(source)), string(node.Lines().Value(source))})
		case *extast.TableRow:
			var row []cell
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				row = append(row, cellOf(child, source))
			}
			p.rows = append(p.rows, row)
		}
	})
	return p
}

func cellOf(parent ast.Node, source []byte) (c cell) {
	walk(parent, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.CodeSpan:
			c.spans = append(c.spans, strings.ReplaceAll(textOf(node, source), "\n", " "))
		case *ast.Link:
			c.links = append(c.links, string(node.Destination))
		case *ast.Image:
			c.links = append(c.links, string(node.Destination))
		}
	})
	return c
}

func textOf(parent ast.Node, source []byte) (all string) {
	walk(parent, func(node ast.Node) {
		if part, ok := node.(*ast.Text); ok {
			all += string(part.Value(source))
		}
	})
	return all
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
