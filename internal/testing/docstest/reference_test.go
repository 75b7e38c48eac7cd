package docstest

import (
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/metrics"
)

func TestCollectsPageHasEveryOption(t *testing.T) {
	documented := optionsIn(strings.Join(readPage(t, "docs/reference/collect.md").spans, "\n"))
	help, _ := runLine(t, t.TempDir(), "collect -h")
	_, flags, found := strings.Cut(help, "Flags:\n")
	if !found {
		t.Fatalf("the help lists no flags:\n%s", help)
	}
	for line := range strings.Lines(flags) {
		if names := optionsIn(line); len(names) > 0 && !slices.Contains(documented, names[0]) {
			t.Errorf("docs/reference/collect.md lacks %s", strings.TrimSpace(line))
		}
	}
}

func TestMetricsPageHasEveryMetric(t *testing.T) {
	var documented []string
	for _, row := range readPage(t, "docs/reference/metrics.md").rows {
		documented = append(documented, row[0].spans...)
	}
	for _, m := range metrics.Every().Members() {
		if !slices.Contains(documented, m.String()) {
			t.Errorf("docs/reference/metrics.md has no row for %s", m)
		}
	}
}
