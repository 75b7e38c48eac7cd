package shell

import (
	"github.com/waitall/waitall/internal/cli/manpage"
	"github.com/waitall/waitall/metrics"
)

// Manual returns erprint's manual page, with every command and metric.
func Manual() manpage.Page {
	var all, keywords []manpage.Entry
	for _, c := range commands() {
		term := "-" + c.usage()
		for _, alias := range c.aliases {
			term += ", -" + alias
		}
		all = append(all, manpage.Entry{Term: term, Text: c.help})
	}
	for _, m := range metrics.Every().Members() {
		keywords = append(keywords, manpage.Entry{Term: m.String(), Text: m.Meaning()})
	}
	return manpage.Page{
		Name: "erprint", Summary: "report on the experiments that collect records",
		Synopsis: []string{
			"erprint [-command [argument]]... [experiment]...",
			"erprint diff [-command [argument]]... BASE NEW",
			"erprint completion bash|zsh|fish",
		},
		Sections: []manpage.Section{
			{Title: "Description", Text: `Erprint reports who sent what, who waited, and which function is to blame.
With no experiment named, it reads the highest test.N.er in this directory.
Commands run in order, and settings alone print the function list. Diff compares two experiments.`},
			{Title: "Commands", Text: "A unique prefix will do. In a script or at the prompt, leave out the dash.", Entries: all},
			{Title: "Metrics", Entries: keywords,
				Text: "A SPEC joins metrics with colons. e.METRIC is a function itself, i.METRIC adds its callees, METRIC shows both."},
			{Title: "Examples", Entries: []manpage.Entry{
				{Term: "erprint -metrics mpisend:mpireceive", Text: "Messages sent and received, per function"},
				{Term: "erprint -diagnose", Text: "What made ranks wait"},
				{Term: "erprint -html report.html", Text: "One page with a timeline, a flame graph and a matrix"},
				{Term: "erprint diff -fail-above mpibytessent=5 test.1.er test.2.er", Text: "Fail if the bytes sent grew by over 5%"},
			}},
			{Title: "Exit status", Text: "0 if all is fine, 1 if a check failed, 2 on an error."},
			manpage.SeeAlso("collect"),
		},
	}
}
