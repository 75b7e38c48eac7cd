// Package otf2 streams experiments as an archive in the Open Trace Format 2, for Vampir, ViTE and other trace tools.
//
// It writes the files itself: the encoding is less code than a bridge to libotf2, and needs no library or compiler.
// Stacks are Enter and Leave events, which every viewer draws. OTF2 forbids its calling-context events beside
// those, so a sample is a Metric event, and both it and a call name their calling context in an attribute.
package otf2

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
)

// Write writes the selected events of each run into a folder, which it creates if need be. It replaces nothing, and
// leaves nothing if it fails.
func Write(ctx context.Context, folder string, subject report.Subject) error {
	if err := Check(folder); err != nil {
		return err
	}
	a := &archive{folder: folder, strings: map[string]ref{}}
	var err error
	if a.err = a.claim(); a.err == nil {
		if err = newWriter(a).write(ctx, subject); err == nil {
			return nil
		}
	}
	if failed, ok := errors.AsType[*fs.PathError](a.err); ok {
		err = fmt.Errorf("cannot write %s: %w", folder, failed.Err)
	}
	return errors.Join(err, a.discard())
}

// writer is what the runs of one trace share.
type writer struct {
	*archive
	system
	code
	attributes attributes
	// amounts are the metric classes of sampledMetrics.
	amounts [len(sampledMetrics)]ref
	event   record // reused
}

func newWriter(a *archive) *writer {
	w := &writer{archive: a, code: newCode()}
	w.root = w.defineNode("machine", "machine", none)
	w.defineAttributes()
	return w
}

func (w *writer) write(ctx context.Context, subject report.Subject) error {
	var description []string
	for _, r := range subject {
		if err := w.writeRun(ctx, r, len(subject) > 1); err != nil {
			return err
		}
		description = append(append(description, r.Path+": "+strings.Join(r.Manifest.Command, " ")), r.Incomplete()...)
		if assumed := r.Manifest.Assumed(); assumed != "" {
			description = append(description, "predicted for "+assumed)
		}
	}
	w.defineGroups()
	return w.finish(ctx, strings.TrimSpace(strings.Join(description, "; ")+" "+subject.Narrowing()))
}

type runWriter struct {
	*writer
	run *run.Run
	// origin is the time that is written as zero. OTF2 has no negative times, and a process can begin before the ranks do.
	origin  time.Duration
	threads []thread // as the run's
	jobs    []job    // as the run's, after one for the processes outside the ranks
	stacks
	comms
	messages
}

func (w *writer) writeRun(ctx context.Context, run *run.Run, several bool) error {
	if err := run.Align(ctx); err != nil {
		return err
	}
	const allBuffers, leastBuffer, mostBuffer = 32 << 20, 512, 64 << 10
	w.bufferSize = min(max(allBuffers/(len(run.Threads)+1), leastBuffer), mostBuffer)
	r := &runWriter{writer: w, run: run, stacks: newStacks(run), comms: newComms(run), messages: newMessages()}
	r.placeThreads(several)
	err := run.Play(ctx, replay.Listener{
		Calls: true, Samples: true, Paired: r.hear, Message: r.hearMessage, Loose: r.hearLoose, Err: func() error { return w.err },
	})
	if err != nil {
		return err
	}
	for i := range r.threads {
		if t := &r.threads[i]; t.location != nil {
			r.endThread(t)
			t.flush()
			t.buffer = nil // Another run may follow.
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return w.err
}
