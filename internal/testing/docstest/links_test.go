package docstest

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	pages := readPages(t)
	anchors := map[string][]string{}
	for _, p := range pages {
		anchors[p.name] = p.anchors
	}
	for _, p := range pages {
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			if _, err := os.Stat(path.Join(root, target)); err != nil {
				t.Errorf("%s links to %s: %v", p.name, link, err)
			} else if anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s links to %s, but the anchors there are %q", p.name, link, anchors[target])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	listed := []string{readme}
	for _, row := range readPage(t, readme).rows {
		listed = append(listed, row[0].links...)
	}
	for _, p := range readPages(t) {
		if !slices.Contains(listed, p.name) {
			t.Errorf("the table in %s lacks %s", readme, p.name)
		}
	}
}
