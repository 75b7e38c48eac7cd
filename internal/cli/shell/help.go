package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/waitall/waitall/internal/base/version"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const (
	quitName  = "quit"
	helpWidth = 80
	usage     = `Usage: erprint [-command [argument]]... [experiment]...
       erprint diff [-command [argument]]... BASE NEW

Reports on experiments that collect recorded; with none named, the highest
test.N.er here. Commands run in order. Settings alone print the function list.

    erprint -metrics mpisend:mpireceive
    erprint diff -fail-above mpibytessent=5 test.1.er test.2.er

`
)

func generalCommands() []command {
	return []command{
		{name: "help", aliases: []string{"h", "?"}, kind: general, prepare: always(printHelp), help: "Print this help"},
		{name: "version", aliases: []string{"v"}, kind: general, prepare: always(printVersion), help: "Print the version; also -V"},
		{name: quitName, aliases: []string{"exit"}, kind: general, help: "End a script or the prompt",
			prepare: always(func(context.Context, *session) error { return nil })},
	}
}

func printHelp(_ context.Context, s *session) error {
	return Help(s.Out, s.Width)
}

// Help describes every command and metric, for a terminal of the given width, or 0 for none.
func Help(w io.Writer, width int) error {
	list := table.Table{Columns: []table.Column{{Title: "Command"}, {Title: "Effect"}}, Prose: true}
	for _, c := range commands() {
		list.Add("-"+c.usage(), c.help)
	}
	keywords := table.Table{
		Title:   "e.METRIC is a function itself, i.METRIC adds its callees, METRIC shows both.",
		Columns: []table.Column{{Title: "Metric"}, {Title: "Meaning"}},
		Notes:   []string{"Exit status: 0 fine, 1 a check failed, 2 error."},
		Prose:   true,
	}
	for _, m := range metrics.Every().Members() {
		keywords.Add(m.String(), m.Meaning())
	}
	style := table.Style{Mode: table.TextMode, Width: cmp.Or(width, helpWidth)}
	if _, err := io.WriteString(w, usage); err != nil {
		return err
	}
	if err := list.Write(w, style); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	return keywords.Write(w, style)
}

func printVersion(_ context.Context, s *session) error {
	_, err := fmt.Fprintln(s.Out, "erprint (Waitall)", version.String())
	return err
}
