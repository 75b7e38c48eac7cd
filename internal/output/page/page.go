// Package page writes the HTML report: one file that holds its data, scripts and styles.
package page

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/page/profile"
	"github.com/waitall/waitall/internal/output/page/timeline"
	"github.com/waitall/waitall/internal/output/page/traffic"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

//go:embed page.html
var pageText string

// Request says what a page shows.
type Request struct {
	// Sides holds one run or sum of runs, or the base and the new side of a comparison.
	Sides []report.Side
	// Layout gives the columns and order that the function list opens with.
	Layout report.Layout
	// Search finds source files.
	Search listing.Search
	// HotPercent is the share of a function's largest value from which a line is hot.
	HotPercent int
}

// A section is the data behind some views, built once for each side.
type section struct {
	name string
	// budget is the most bytes of JSON for all sides together. The budgets add up to less than 19 MB.
	budget int
	build  func(ctx context.Context, request Request, side report.Side, budget int) (any, error)
}

var sections = []section{
	{"profile", 6_000_000, func(ctx context.Context, r Request, side report.Side, budget int) (any, error) {
		return profile.Build(ctx, side, profile.Options{Base: r.Sides[0], Layout: r.Layout, Search: r.Search, HotPercent: r.HotPercent}, budget)
	}},
	{"timeline", timeline.Budget, func(ctx context.Context, _ Request, side report.Side, budget int) (any, error) {
		return timeline.Build(ctx, side.Subject, budget)
	}},
	{"communication", 2_500_000, func(ctx context.Context, _ Request, side report.Side, budget int) (any, error) {
		return traffic.Build(ctx, side, budget)
	}},
}

// Needs returns all that the sections ask of a subject, given the metrics that the user chose.
func Needs(subject report.Subject, chosen metrics.Set) []run.Need {
	needs := totals.Needs(subject.EveryMetric(chosen))
	if len(subject) > 0 && subject[0].Scope() != (run.Scope{}) {
		needs = append(needs, run.AnyKept)
	}
	if subject.Available().Has(metrics.Sleep) || subject.Available().Has(metrics.MPICalls) {
		needs = append(needs, breakdown.Selected)
	}
	if !subject.Available().Has(metrics.MPICalls) {
		return needs
	}
	return slices.Concat(needs, traffic.Needs(subject), timeline.Needs, report.EfficiencyNeeds(subject[0].Scope()), findings.Needs)
}

// Write writes the page, from one replay of each run.
func Write(ctx context.Context, w io.Writer, request Request) error {
	var names []string
	for _, side := range request.Sides {
		names = append(names, side.Name)
		needs := Needs(side.Subject, request.Layout.Columns.Metrics())
		for _, r := range side.Subject {
			if err := r.Prepare(ctx, needs...); err != nil {
				return err
			}
		}
	}
	data := map[string]any{"sides": names}
	for _, s := range sections {
		var parts []any
		for _, side := range request.Sides {
			part, err := s.build(ctx, request, side, s.budget/len(request.Sides))
			if err != nil {
				return err
			}
			parts = append(parts, part)
		}
		data[s.name] = parts
	}
	assets, err := loadAssets()
	if err != nil {
		return err
	}
	page, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	title := strings.Join(names, " and ")
	if len(names) == 2 {
		title = "Base: " + names[0] + " · New: " + names[1]
	}
	return page.Execute(w, map[string]any{"Title": title, "Assets": assets, "Data": data})
}
