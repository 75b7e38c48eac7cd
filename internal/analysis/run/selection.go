package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/waitall/waitall/experiment"
)

// Selection is the ranks that reports cover, as ranges that include both ends. Nil is all ranks.
// It chooses what is shown, and never changes how calls are matched.
type Selection [][2]experiment.Rank

// ParseSelection reads "all", or ranks and ranges such as "0,2-5".
func ParseSelection(text string) (Selection, error) {
	if strings.EqualFold(strings.TrimSpace(text), "all") {
		return nil, nil
	}
	var selection Selection
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 31)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 31)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("%q is no list of ranks: write all, or ranks and rising ranges as in 0,2-5", text)
		}
		selection = append(selection, [2]experiment.Rank{experiment.Rank(first), experiment.Rank(last)})
	}
	return selection, nil
}

// Has reports whether a rank is selected.
func (s Selection) Has(rank experiment.Rank) bool {
	return s == nil || slices.ContainsFunc(s, func(span [2]experiment.Rank) bool { return span[0] <= rank && rank <= span[1] })
}

// Check returns an error if the selection goes beyond a job of so many ranks.
func (s Selection) Check(ranks int) error {
	for _, span := range s {
		if int(span[1]) >= ranks {
			return fmt.Errorf("there is no rank %d: the ranks are 0 to %d", span[1], ranks-1)
		}
	}
	return nil
}

// ThreadSelection is threads of experiments.
type ThreadSelection struct {
	text  string
	parts []threadRanges
}

type threadRanges struct{ experiments, threads Selection }

// ParseThreads reads [experiments:]threads[+...], and returns nil for "all".
func ParseThreads(text string) (*ThreadSelection, error) {
	var selection *ThreadSelection
	if strings.EqualFold(text, "all") {
		return selection, nil
	}
	selection = &ThreadSelection{text: text}
	for part := range strings.SplitSeq(text, "+") {
		if !strings.Contains(part, ":") {
			part = "all:" + part
		}
		before, after, _ := strings.Cut(part, ":")
		experiments, experimentsErr := ParseSelection(before)
		threads, threadsErr := ParseSelection(after)
		if experimentsErr != nil || threadsErr != nil || experiments != nil && experiments.Has(0) || threads != nil && threads.Has(0) {
			return nil, fmt.Errorf("%q is no list of threads: they count from 1, as in all, 1,3-4 or 1:1+2:3-4", text)
		}
		selection.parts = append(selection.parts, threadRanges{experiments, threads})
	}
	return selection, nil
}

// HasThread reports whether the threads of this number are selected.
func (r *Run) HasThread(thread int) bool {
	return r.scope.Threads == nil || slices.ContainsFunc(r.scope.Threads.parts, func(p threadRanges) bool {
		return p.experiments.Has(experiment.Rank(r.number)) && p.threads.Has(experiment.Rank(thread))
	})
}
