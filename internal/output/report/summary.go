package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// The summary has at most 5 lines on the run, 8 of bars beside efficiencies, 8 of findings, and 2 between.
const (
	narrowestSummary, widestSummary = 80, 100
	summaryItems                    = 3
	summaryBar                      = 20
)

// Summary is what is said of some runs on one screen. It has what they can give.
type Summary struct {
	subject Subject
	// length is the run length, or without MPI calls how long the command ran.
	length time.Duration
	// threads are those of the breakdown, if there is one. The others are a library's own, or the program's outside OpenMP.
	ranks, threads, otherThreads int
	// parts are the breakdown, unless noParts says why there is none.
	parts   []timePart
	noParts string
	ratios  []efficiency.Ratio
	// found is sought in runs with MPI calls. For the rest, hottest has the functions with the most CPU time.
	found   []findings.Finding
	hottest []timePart
}

type timePart struct {
	name   string
	length time.Duration
}

// SummaryNeeds returns what Summarize asks for.
func SummaryNeeds(subject Subject, scope run.Scope) []run.Need {
	if !subject.Available().Has(metrics.MPIWait) {
		return append(totals.Needs(metrics.SetOf(metrics.TotalCPU)), breakdown.Selected)
	}
	return slices.Concat(EfficiencyNeeds(scope), findings.Needs, []run.Need{breakdown.Selected})
}

// Summarize gathers the Summary.
func Summarize(ctx context.Context, subject Subject) (_ *Summary, err error) {
	s := &Summary{subject: subject}
	for _, r := range subject {
		s.threads += len(threadsOf(r))
		for _, job := range r.Jobs {
			s.ranks += job.Size
		}
	}
	if err := s.addParts(ctx); err != nil {
		return nil, err
	}
	if !subject.Available().Has(metrics.MPIWait) {
		return s, s.addSamples(ctx)
	}
	for _, r := range subject {
		loads, err := efficiency.Selected.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, load := range loads {
			s.length += load.Length
		}
	}
	if s.length > 0 {
		if s.ratios, _, err = EfficiencyFigures(ctx, subject); err != nil {
			return nil, err
		}
	}
	s.found, err = subject.Findings(ctx)
	return s, err
}

// addParts is the breakdown. Where threads were not watched, their time outside MPI is one part.
func (s *Summary) addParts(ctx context.Context) error {
	times, covered, err := BreakdownTimes(ctx, s.subject)
	lack, unwatched := errors.AsType[*totals.UnavailableError](err)
	if unwatched && !s.subject.Available().Has(metrics.MPIWait) {
		s.noParts = lack.Reason
		return nil
	} else if unwatched {
		times, covered, err = s.subject.threadTimes(ctx)
	}
	for part, length := range times {
		s.parts = append(s.parts, timePart{breakdown.Part(part).String(), length})
	}
	if s.threads, s.otherThreads = covered, max(s.threads-covered, 0); unwatched {
		outside := times.Total() - times[breakdown.StartUp] - times[breakdown.MPIWait] - times[breakdown.MPIWork]
		s.parts = slices.Replace(s.parts, int(breakdown.Compute), int(breakdown.MPIWait), timePart{"outside", outside})
	}
	return err
}

// addSamples stands in for what needs MPI calls.
func (s *Summary) addSamples(ctx context.Context) error {
	for _, r := range s.subject {
		s.length += lifetime(r)
	}
	if !s.subject.Available().Has(metrics.TotalCPU) {
		return nil
	}
	tree, err := s.subject.ListedTree(ctx, metrics.SetOf(metrics.TotalCPU), ByFunction)
	if err != nil {
		return err
	}
	own := map[string]time.Duration{}
	for node := range tree.Len() {
		values := tree.Exclusive(node)
		own[tree.Name(node)] += time.Duration(values.Get(metrics.TotalCPU))
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] > 0 {
			s.hottest = append(s.hottest, timePart{name, own[name]})
		}
	}
	slices.SortStableFunc(s.hottest, func(a, b timePart) int { return cmp.Compare(b.length, a.length) })
	return nil
}

// lifetime is how long a run's command ran, or has so far, within the selected span.
func lifetime(r *run.Run) time.Duration {
	var last time.Duration
	if end := r.Manifest.End; end != nil {
		last = end.Time.Sub(r.Manifest.Started)
	}
	for _, p := range r.Processes {
		last = max(last, p.End)
	}
	return max(min(last, cmp.Or(r.Scope().Until, last))-r.Scope().From, 0)
}

// Table has the Summary's numbers, for programs.
func (s *Summary) Table() *table.Table {
	t := &table.Table{Columns: []table.Column{nameColumn, {Key: "value", Kind: table.Fraction}}}
	t.Add("elapsed", s.length.Seconds())
	t.Add("ranks", float64(s.ranks))
	t.Add("threads", float64(s.threads))
	for _, part := range s.parts {
		t.Add(part.name, part.length.Seconds())
	}
	for _, ratio := range s.ratios {
		t.Add(ratio.Name, ratio.Value)
	}
	return t
}

// Text lays the Summary out for a terminal of some width, or 0 for none.
func (s *Summary) Text(width int) string {
	width = min(max(cmp.Or(width, widestSummary), narrowestSummary), widestSummary)
	last := s.findingLines(width)
	if !s.subject.Available().Has(metrics.MPIWait) {
		last = s.functionLines(width)
	}
	blocks := slices.DeleteFunc([][]string{s.runLines(width), s.figureLines(width), last}, func(lines []string) bool { return len(lines) == 0 })
	var texts []string
	for _, lines := range blocks {
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return strings.Join(texts, "\n\n")
}

func (s *Summary) runLines(width int) []string {
	title := s.subject[0].Path + ": " + words.Shell(s.subject[0].Manifest.Command...)
	if len(s.subject) > 1 {
		title = fmt.Sprintf("%d experiments added up, from %s", len(s.subject), title)
	}
	length, size := "Run length ", english.Plural(s.ranks, "rank", "")
	if !s.subject.Available().Has(metrics.MPIWait) {
		length = "Ran for "
	}
	if !slices.ContainsFunc(s.subject, func(r *run.Run) bool { return r.UsedMPI }) {
		size = "no MPI seen"
	}
	var incomplete []string
	if at := slices.IndexFunc(s.subject, func(r *run.Run) bool { return r.Incomplete() != nil }); at >= 0 {
		r := s.subject[at]
		text := "Incomplete (" + strings.Join(r.Incomplete(), "; ") + "). "
		if r.Manifest.End != nil {
			text += "Ended " + ending(r.Manifest) + ". "
		}
		incomplete = table.Fit(text+"Only finished calls count; see -status.", "", width, 2)
	}
	if s.threads > 0 {
		size += ", " + english.Plural(s.threads, "thread", "")
	}
	if s.otherThreads > 0 {
		size += " and " + english.Plural(s.otherThreads, "other", "")
	}
	facts := length + words.Duration(s.length) + ", " + size + s.subject.spanCaveat() + s.subject.timesCaveat()
	return slices.Concat(table.Fit(title, "", width, 1), table.Fit(facts, "", width, 2), incomplete)
}

// figureLines puts the bars beside the efficiencies.
func (s *Summary) figureLines(width int) []string {
	if s.noParts != "" {
		return table.Fit("No breakdown: "+s.noParts+".", "", width, 2)
	}
	var lines []string
	if total := sumOf(s.parts); total > 0 {
		lines = append(lines, "Time of "+english.Plural(s.threads, "thread", ""))
		for _, part := range s.parts {
			if part.length > 0 {
				bar := strings.Repeat("#", int(math.Round(summaryBar*float64(part.length)/float64(total))))
				lines = append(lines, strings.TrimRight(fmt.Sprintf("%-7s %s  %s", part.name, shareText(part.length, total), bar), " "))
			}
		}
	}
	if len(s.ratios) == 0 {
		return lines
	}
	beside := []string{"Efficiency, from 0 to 1"}
	for _, ratio := range s.ratios {
		beside = append(beside, fmt.Sprintf("%-24s  %.2f", ratio.Name, ratio.Value))
	}
	const column = 49
	lines = append(lines, make([]string, max(len(beside)-len(lines), 0))...)
	for i, text := range beside {
		lines[i] = runewidth.FillRight(lines[i], column) + text
	}
	return lines
}

func sumOf(parts []timePart) (sum time.Duration) {
	for _, part := range parts {
		sum += part.length
	}
	return sum
}

func shareText(length, total time.Duration) string {
	return fmt.Sprintf("%8s %5.1f%%", words.Duration(length), 100*float64(length)/float64(total))
}

// findingLines words the first findings, in at most two lines each.
func (s *Summary) findingLines(width int) []string {
	if len(s.found) == 0 {
		return []string{"No findings."}
	}
	lines := []string{"Findings"}
	for i, f := range s.found[:min(len(s.found), summaryItems)] {
		text := f.Text + "."
		if f.Gain > 0 && f.AtMost {
			text += " Gain: at most " + words.Duration(f.Gain) + "."
		} else if f.Gain > 0 {
			text += " Gain: " + words.Duration(f.Gain) + "."
		}
		lines = append(lines, table.Fit(text, fmt.Sprintf("%d. ", i+1), width, 2)...)
	}
	return append(lines, "erprint -diagnose says what to change.")
}

func (s *Summary) functionLines(width int) []string {
	if len(s.hottest) == 0 {
		return nil
	}
	lines := []string{"Functions with the most CPU time"}
	for _, f := range s.hottest[:min(len(s.hottest), summaryItems)] {
		lines = append(lines, table.Fit(f.name, shareText(f.length, sumOf(s.hottest))+"  ", width, 1)...)
	}
	return append(lines, "erprint -functions lists them all.")
}
