package report

import (
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// MetricList says which metrics are chosen, and defines those that the subject can give.
func MetricList(subject Subject, layout Layout) *table.Table {
	t := &table.Table{
		Title: "Available metrics:",
		Notes: []string{"Current metrics: " + layout.Columns.String(), "Current Sort Metric: " + layout.sortTitle()},
		Columns: []table.Column{
			{Key: "keyword", Title: "Keyword"}, {Key: "title", Title: "Title"}, {Key: "unit"}, {Key: "meaning", Title: "Meaning"},
		},
		Prose: true,
	}
	for _, m := range subject.Available().Members() {
		t.Add(m.String(), m.Title(), string(m.Unit()), m.Meaning())
	}
	for _, m := range (metrics.Every() &^ subject.Available()).Members() {
		t.Notes = append(t.Notes, subject.Check(metrics.SetOf(m)).Error())
	}
	return t
}
