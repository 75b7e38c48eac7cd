package shell

import (
	"context"
	"io"

	"github.com/waitall/waitall/internal/export"
	"github.com/waitall/waitall/internal/page"
	"github.com/waitall/waitall/internal/report"
)

func pageCommands() []command {
	return []command{
		{name: "html", arguments: []string{"FILE"}, kind: output, prepare: prepareHTML,
			help: "Write a report to open in a browser: findings, flame graph, timeline and matrix"},
	}
}

func prepareHTML(args []string) (action, error) {
	return func(ctx context.Context, s *session) error {
		request := page.Request{Sides: s.sides, Layout: s.layout, Search: s.annotation.search}
		if !s.comparing && len(s.sides) > 1 {
			request.Sides = []report.Side{{Name: s.sides[0].Name + " and others", Subject: s.subject}}
		}
		return export.WriteFile(args[0], func(w io.Writer) error { return page.Write(ctx, w, request) })
	}, nil
}
