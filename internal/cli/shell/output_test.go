package shell

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsAfterASecondAndIsErasedBeforeTheReport(t *testing.T) {
	for delay, want := range map[time.Duration]string{
		900 * time.Millisecond:  "report",
		1500 * time.Millisecond: "\rLoading... 1 s\x1b[K\r\x1b[Kreport",
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			s := newSession(Console{Out: &screen, Err: &screen, Progress: true}, false)
			err := s.perform(t.Context(), step{do: func(_ context.Context, s *session) error {
				time.Sleep(delay)
				_, err := io.WriteString(s.Out, "report")
				return err
			}})
			if err != nil || screen.String() != want {
				t.Errorf("after %v: got %q, %v; want %q", delay, screen.String(), err, want)
			}
		})
	}
}

func TestAnInterruptStopsOneReportOnly(t *testing.T) {
	var screen strings.Builder
	s := newSession(Console{Out: &screen}, false)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := s.perform(ctx, step{do: printVersion}); !errors.Is(err, errInterrupted) || screen.Len() > 0 {
		t.Errorf("the interrupted report printed %q, %v", screen.String(), err)
	}
	if err := s.perform(t.Context(), step{do: printVersion}); err != nil || screen.Len() == 0 {
		t.Errorf("the next report printed %q, %v", screen.String(), err)
	}
}
