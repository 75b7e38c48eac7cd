package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/google/pprof/profile"

	"github.com/waitall/waitall/internal/output/export"
	"github.com/waitall/waitall/internal/output/export/otf2"
	"github.com/waitall/waitall/internal/output/export/perfetto"
	"github.com/waitall/waitall/internal/output/export/pprofweb"
	"github.com/waitall/waitall/metrics"
)

// amongReports is the FILE that stands for standard output, or for what outfile has put in its place.
const amongReports = "-"

func exportCommands() []command {
	file := []string{"FILE"}
	return []command{
		{name: "pprof", arguments: file, kind: output, needs: everyMetric, help: "Write a pprof profile with a sample type for each metric",
			prepare: exporter{name: "pprof", binary: true, write: writeProfile}.prepare,
			forDiff: "use diff -web, or export each experiment for go tool pprof -diff_base"},
		{name: "web", numbered: true, kind: output, diffs: true, prepare: prepareWeb,
			help: "Serve pprof's web interface on this machine, at port N or a free one"},
		{name: "perfetto", arguments: file, kind: output, needs: needing(), help: "Write a trace of calls and messages for Perfetto",
			prepare: exporter{name: "perfetto", binary: true, write: writeTrace}.prepare},
		{name: "otf2", release: 1, arguments: []string{"DIR"}, kind: output, needs: needing(), prepare: prepareOTF2,
			help: "Write a trace for Vampir and ViTE, which open DIR/traces.otf2"},
		{name: "folded", arguments: file, kind: output, needs: chosen, help: "Write folded stacks of the first metric, for flame-graph tools",
			prepare: exporter{name: "folded", write: writeFolded}.prepare},
	}
}

// exporter is a command that writes one file of a single subject.
type exporter struct {
	name   string
	binary bool
	write  func(context.Context, *session, io.Writer) error
}

func (e exporter) prepare(args []string) (action, error) {
	path := args[0]
	return func(ctx context.Context, s *session) error {
		if e.binary && s.isTerminal(path) {
			return fmt.Errorf("%s writes binary data, and standard output is a terminal: name a file, or use a pipe", e.name)
		}
		return s.exportTo(ctx, path, func(ctx context.Context, w io.Writer) error { return e.write(ctx, s, w) })
	}, checkExportPath(path)
}

func isStandardOutput(path string) bool { return path == amongReports || path == "/dev/stdout" }

func (s *session) isTerminal(path string) bool {
	if path == amongReports && s.sink.file != nil {
		return false
	}
	return isStandardOutput(path) && s.console.Width > 0
}

func checkExportPath(path string) error {
	if path == amongReports {
		return nil
	}
	return export.CheckPath(path)
}

// exportTo is export.WriteFile, with the signals that would leave its temporary file behind turned into an error.
func (s *session) exportTo(ctx context.Context, path string, write func(context.Context, io.Writer) error) error {
	if path == amongReports {
		return write(ctx, s.Out)
	}
	if isStandardOutput(path) {
		s.sink.stopProgress()
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return export.WriteFile(path, func(w io.Writer) error {
		err := write(ctx, w)
		if ctx.Err() != nil {
			return errInterrupted
		}
		return err
	})
}

// interruptible returns a context that the signals to end the program cancel instead.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	// Under nohup, a hangup must stay ignored.
	signals := append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop) // so that a second signal ends a write that is stuck
	return ctx, stop
}

func prepareOTF2(args []string) (action, error) {
	folder := args[0]
	if isStandardOutput(folder) {
		return nil, errors.New("otf2 writes several files, and so needs a folder")
	}
	return func(ctx context.Context, s *session) error {
		ctx, stop := interruptible(ctx)
		defer stop()
		err := otf2.Write(ctx, folder, s.subject)
		if err != nil && ctx.Err() != nil {
			return errInterrupted
		}
		return err
	}, otf2.Check(folder)
}

// firstMetric returns the metric of the first column that is shown.
func (s *session) firstMetric() (metrics.Metric, error) {
	if len(s.layout.Columns) == 0 {
		return 0, errors.New("there is no metric to export; -metrics chooses one")
	}
	shown := slices.IndexFunc(s.layout.Columns, func(c metrics.Column) bool { return c.Value || c.Percent })
	return s.layout.Columns[max(shown, 0)].Metric, nil
}

func writeProfile(ctx context.Context, s *session, w io.Writer) error {
	p, _, err := s.profiles(ctx)
	if err != nil {
		return err
	}
	return p.Write(w)
}

func writeTrace(ctx context.Context, s *session, w io.Writer) error {
	return perfetto.Write(ctx, w, s.subject)
}

func writeFolded(ctx context.Context, s *session, w io.Writer) error {
	metric, err := s.firstMetric()
	if err != nil {
		return err
	}
	return export.Folded(ctx, w, s.subject, metric)
}

// profiles returns the subject's profile, or in a diff those of the new run and the base.
func (s *session) profiles(ctx context.Context) (p, base *profile.Profile, err error) {
	first, err := s.firstMetric()
	if err != nil {
		return nil, nil, err
	}
	subject, chosen := s.subject, s.layout.Columns.Metrics()
	if s.comparing {
		subject = s.sides[1].Subject
		if base, err = export.Profile(ctx, s.sides[0].Subject, first, chosen); err != nil {
			return nil, nil, err
		}
	}
	p, err = export.Profile(ctx, subject, first, chosen)
	return p, base, err
}

func prepareWeb(args []string) (action, error) {
	var port uint64
	if len(args) > 0 {
		var err error
		if port, err = strconv.ParseUint(args[0], 10, 16); err != nil {
			return nil, fmt.Errorf("web takes a port up to 65535, not %q", args[0])
		}
	}
	return func(ctx context.Context, s *session) error {
		p, base, err := s.profiles(ctx)
		if err != nil {
			return err
		}
		s.sink.stopProgress()
		s.warnOfDamage()
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return pprofweb.Serve(ctx, int(port), p, base, func(url string) error {
			_, err := fmt.Fprintf(s.console.Out, "Serving pprof until Ctrl-C at %s\n", url)
			return err
		})
	}, nil
}
