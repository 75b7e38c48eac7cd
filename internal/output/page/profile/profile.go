// Package profile gathers what the HTML report says of a run as a whole, and of its functions.
package profile

import (
	"context"

	calls "github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// Options is what the user chose.
type Options struct {
	// Base is the side that the others are compared with.
	Base   report.Side
	Layout report.Layout
	Search listing.Search
	// HotPercent is the share of a function's largest value from which a line is hot.
	HotPercent int
}

// Profile is one side's data. web/profile/model.js reads it.
type Profile struct {
	summary
	Metrics []metric `json:"metrics"`
	// Missing says why there are no metrics, if there are none.
	Missing string `json:"missing"`
	// Interval is the nanoseconds between clock samples.
	Interval   int64     `json:"interval"`
	Opening    opening   `json:"opening"`
	HotPercent int       `json:"hotPercent"`
	Functions  functions `json:"functions"`
	Tree       tree      `json:"tree"`
	Sources    []source  `json:"sources"`
	// SourcesOmitted counts the coldest files, for which there was no room.
	SourcesOmitted int `json:"sourcesOmitted"`
}

type metric struct {
	ID      metrics.Metric `json:"id"`
	Keyword string         `json:"keyword"`
	Title   string         `json:"title"`
	Unit    metrics.Unit   `json:"unit"`
	Meaning string         `json:"meaning"`
}

// opening is how the function list first appears. Columns are keys such as "e.totalcpu".
type opening struct {
	Columns []string `json:"columns"`
	Sort    string   `json:"sort"`
	Reverse bool     `json:"reverse"`
}

// Build returns a side's profile, in at most budget bytes of JSON.
func Build(ctx context.Context, side report.Side, options Options, budget int) (*Profile, error) {
	p := &Profile{
		Metrics: []metric{}, Sources: []source{}, Interval: int64(side.SampleInterval()),
		Opening: openingOf(options.Layout), HotPercent: options.HotPercent,
	}
	wanted := side.EveryMetric(options.Layout.Columns.Metrics())
	if wanted == 0 {
		p.Missing = clip(side.Check(metrics.Every()).Error(), longestText)
	}
	// The findings and the tree are both large, so they come in turn. The summary needs the totals' warnings.
	for _, r := range side.Subject {
		if _, err := totals.Of(ctx, r, wanted); err != nil {
			return nil, err
		}
	}
	var err error
	if p.summary, err = summarize(ctx, side, options.Base); err != nil {
		return nil, err
	}
	byFunction, err := calls.Of(ctx, side.Subject, wanted, calls.FunctionName)
	if err != nil {
		return nil, err
	}
	for _, m := range wanted.Members() {
		p.Metrics = append(p.Metrics, metric{m, m.String(), m.Title(), m.Unit(), m.Meaning()})
	}

	// Each part may use what those before it leave, and the exact function list matters most.
	budget -= jsonSize(p)
	scale := &scale{wanted.Members(), byFunction.Inclusive(calls.Root)}
	var index map[string]int
	p.Functions, index = listFunctions(byFunction, scale, budget*7/10)
	budget -= jsonSize(p.Functions)
	p.Tree = buildTree(byFunction, scale, index, budget*3/4)
	budget -= jsonSize(p.Tree)
	byFrame, err := calls.Of(ctx, side.Subject, wanted, nil)
	if err != nil {
		return nil, err
	}
	p.Sources, p.SourcesOmitted = annotate(byFrame, scale, index, newFinder(side, options.Search), budget)
	return p, ctx.Err()
}

func openingOf(layout report.Layout) opening {
	o := opening{Columns: []string{}, Sort: "name", Reverse: layout.Order.Reverse}
	for i, c := range layout.Columns {
		sorts := i == layout.Order.Column && !layout.Order.ByName
		if sorts {
			o.Sort = c.Key()
		}
		if c.Value || c.Percent || sorts {
			o.Columns = append(o.Columns, c.Key())
		}
	}
	return o
}
