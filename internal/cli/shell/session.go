package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/binary/debuginfod"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

// ErrCheckFailed marks a run that worked, and found that a check does not hold.
var ErrCheckFailed = errors.New("check failed")

// Explain returns an error as a terminal may show it, with a line for each choice that it offers.
func Explain(err error) string {
	text := table.Printable(err.Error())
	if ambiguous, ok := errors.AsType[*profile.AmbiguousError](err); ok {
		for i, choice := range ambiguous.Choices {
			text += fmt.Sprintf("\n%4d  %s", i+1, table.Printable(choice))
		}
	}
	return text
}

// Console is the outside of a session.
type Console struct {
	In  io.Reader
	Out io.Writer
	Err io.Writer
	Log *zap.Logger
	// Interactive is set when In is a terminal.
	Interactive bool
	// Terminal is the file descriptor of In.
	Terminal int
	// Colour allows emphasis on Out, and Progress a progress line on Err.
	Colour, Progress bool
	// Width is that of the terminal behind Out, or 0 if it is none.
	Width int
}

type session struct {
	Console
	settings
	// console is as it was given, while the embedded one follows outfile and writes to sink.
	console    Console
	sink       *sink
	rehearsing bool
	// comparing is set in a diff, whose subject is the base run and then the new one.
	comparing bool
	subject   report.Subject
	naming    *naming
	warned    map[string]bool
	printed   bool
	// failure is a failed check, which sets the exit status once all commands have run.
	failure error
}

// Run does what the arguments of erprint ask.
func Run(ctx context.Context, console Console, args []string) error {
	return newSession(console, false).run(ctx, args)
}

// Diff does what the arguments of erprint diff ask.
func Diff(ctx context.Context, console Console, args []string) error {
	return newSession(console, true).run(ctx, args)
}

func newSession(console Console, comparing bool) *session {
	s := &session{Console: console, comparing: comparing, settings: settings{mode: table.TextMode}, warned: map[string]bool{}}
	s.console, s.sink = console, &sink{to: console.Out, stopProgress: func() {}}
	s.Out, s.naming = s.sink, &naming{servers: debuginfod.FromEnvironment()}
	return s
}

func (s *session) run(ctx context.Context, args []string) (err error) {
	defer func() { err = errors.Join(err, s.sink.closeFile()) }()
	steps, paths, err := parseArguments(args, s.In)
	if err != nil {
		return err
	}
	if steps, err = include(steps, nil); err != nil {
		return err
	}
	if len(steps) > 0 && !slices.ContainsFunc(steps, func(t step) bool { return t.kind != general }) {
		return s.perform(ctx, steps...)
	}
	steps, done, err := s.indexFirst(ctx, steps, paths)
	if done {
		return err
	}
	if err := s.openSides(paths); err != nil {
		return err
	}
	s.applyDefaults(ctx)
	if len(steps) == 0 && !s.comparing {
		if s.Interactive {
			return s.converse(ctx)
		}
		if steps, err = parseScript("standard input", s.In); err != nil {
			return err
		}
		if steps, err = include(steps, nil); err != nil {
			return err
		}
	}
	if err := s.rehearse(ctx, steps); err != nil {
		return err
	}
	if !slices.ContainsFunc(steps, func(t step) bool { return t.kind != setting }) {
		steps = append(steps, defaultReport())
	} else if last := steps[len(steps)-1]; last.kind == setting && (!setsPath(last) || !s.naming.gained) && !isGate(last) && !slices.Contains([]string{scriptName, outfileName}, last.name) {
		s.warn(last.name + " changes nothing: commands run in order, so put it before the report")
	}
	if err := s.perform(ctx, withJudging(steps)...); err != nil {
		return err
	}
	return s.failure
}

// rehearse tries the settings on a copy of the session, so that a bad one fails before any slow work.
func (s *session) rehearse(ctx context.Context, steps []step) error {
	trial := *s
	trial.rehearsing = true
	return trial.perform(ctx, slices.DeleteFunc(slices.Clone(steps), func(t step) bool { return t.kind != setting })...)
}

func (s *session) perform(ctx context.Context, steps ...step) error {
	foreseen := 0
	for i, t := range steps {
		if t.kind == output {
			if err := s.followSealing(); err != nil {
				return err
			}
		}
		s.sink.interrupted, s.sink.stopProgress = ctx.Done(), s.showProgress()
		if t.kind != general {
			if err := s.findNames(ctx); err != nil {
				s.sink.stopProgress()
				return err
			}
		}
		if t.needs != nil && i >= foreseen {
			foreseen = i + s.foresee(ctx, steps[i:])
		}
		err := s.narrow(ctx, t.command)
		if err == nil {
			err = s.compared(ctx, t)
		}
		s.sink.stopProgress()
		s.warnOfDamage()
		if t.kind == output {
			s.warnOfUnnamed()
		}
		// A reader that has left misses only the rest of the text: files and checks still follow.
		if err != nil && !errors.Is(err, syscall.EPIPE) {
			return fmt.Errorf("%s%w", t.origin, err)
		}
	}
	return nil
}

func (s *session) warn(text string) {
	if !s.warned[text] {
		s.warned[text] = true
		s.sink.stopProgress()
		s.Log.Warn(table.Printable(text))
	}
}

func (s *session) warnOfDamage() {
	for _, run := range s.subject {
		for _, gap := range run.Gaps {
			s.warn(run.Path + ": " + gap)
		}
		if run.WaitWarning != "" {
			s.warn(run.Path + ": " + run.WaitWarning)
		}
		for _, damage := range run.DamageWarnings() {
			s.warnOf(run.Path, damage)
		}
	}
}

// warnOf names an experiment before a warning, unless that starts with its path or one of its files.
func (s *session) warnOf(path, text string) {
	if !strings.HasPrefix(text, path+" ") && !strings.HasPrefix(text, filepath.Clean(path)+"/") {
		text = path + ": " + text
	}
	s.warn(text)
}
