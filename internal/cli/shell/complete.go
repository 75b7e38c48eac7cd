package shell

import (
	"context"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Complete returns the words that could finish a partial one on erprint's command line.
func Complete(before []string, partial string) []string {
	if name := strings.TrimLeft(partial, "-"); name != partial {
		return matching(partial[:len(partial)-len(name)], strings.ToLower(name), commandNames())
	}
	if len(before) == 0 || !strings.HasPrefix(before[len(before)-1], "-") {
		return nil
	}
	return completeArgument(before[len(before)-1], partial, func() []string { return nil })
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func matching(prefix, partial string, names []string) []string {
	var found []string
	for _, name := range names {
		if strings.HasPrefix(name, partial) {
			found = append(found, prefix+name)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func completeArgument(word, partial string, functions func() []string) []string {
	c, err := lookup(strings.TrimLeft(word, "-"))
	if err != nil || len(c.arguments) == 0 {
		return nil
	}
	switch argument := c.arguments[0]; {
	case argument == "SPEC" || strings.HasPrefix(argument, "METRIC"):
		var names []string
		for _, m := range metrics.Every().Members() {
			names = append(names, m.String())
		}
		if c.name == failAboveName {
			names = append(names, report.ElapsedName)
		}
		start := strings.LastIndexAny(partial, ":.%+!-") + 1
		return matching(partial[:start], partial[start:], names)
	case c.name == failBelowName:
		return matching("", partial, report.EfficiencyNames())
	case strings.HasPrefix(argument, "FUNC") || c.name == "source" || c.name == "disasm":
		return matching("", partial, functions())
	}
	return nil
}

// completeLine extends the start of a line at the prompt as far as all its completions agree.
func completeLine(start string, functions func() []string) (extended string, choices []string) {
	word, partial, hasArgument := strings.Cut(start, " ")
	if hasArgument {
		choices = completeArgument(word, partial, functions)
	} else {
		partial, choices = word, matching("", strings.ToLower(word), commandNames())
	}
	if len(choices) == 0 {
		return start, nil
	}
	common := []rune(choices[0])
	for !strings.HasPrefix(choices[len(choices)-1], string(common)) {
		common = common[:len(common)-1]
	}
	if len(choices) == 1 && !hasArgument {
		common = append(common, ' ')
	}
	return strings.TrimSuffix(start, partial) + string(common), choices
}

func (s *session) functionNames(ctx context.Context) []string {
	tree, err := s.subject.ListedTree(ctx, s.layout.Columns.Metrics(), report.ByFunction)
	if err != nil {
		return nil
	}
	var names []string
	for _, name := range tree.Names[1:] {
		names = append(names, table.Printable(name))
	}
	return names
}
