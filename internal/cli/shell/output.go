package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/waitall/waitall/internal/analysis/replay"
)

const (
	outfileName    = "outfile"
	appendfileName = "appendfile"
)

var errInterrupted = errors.New("interrupted")

// sink is where reports go. It takes down the progress line first, and refuses an interrupted report.
type sink struct {
	to           io.Writer
	file         *os.File // set when outfile opened it
	interrupted  <-chan struct{}
	stopProgress func()
}

func (k *sink) Write(p []byte) (int, error) {
	k.stopProgress()
	select {
	case <-k.interrupted:
		return 0, errInterrupted
	default:
		return k.to.Write(p)
	}
}

func (k *sink) closeFile() error {
	file := k.file
	if k.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func prepareOutput(flag int) func([]string) (action, error) {
	return func(args []string) (action, error) {
		return func(_ context.Context, s *session) error {
			if s.rehearsing {
				return nil
			}
			return s.redirect(args[0], flag)
		}, nil
	}
}

func (s *session) redirect(path string, flag int) error {
	next := sink{stopProgress: s.sink.stopProgress}
	switch path {
	case "-":
		next.to = s.console.Out
	case "--":
		next.to = s.console.Err
	default:
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666) //nolint:gosec // the user's file and umask
		if err != nil {
			return err
		}
		next.to, next.file = file, file
	}
	err := s.sink.closeFile()
	*s.sink, s.printed, s.Width, s.Colour = next, false, 0, false
	if path == "-" {
		s.Width, s.Colour = s.console.Width, s.console.Colour
	}
	return err
}

// showProgress counts the seconds, and the share of the logs read, on a terminal, from the first, until the result is called.
func (s *session) showProgress() (stop func()) {
	if !s.Progress {
		return func() {}
	}
	var ticking sync.WaitGroup
	done, terminal := make(chan struct{}), s.Err
	var replays []*replay.Replay
	for _, r := range s.subject {
		replays = append(replays, r.Replay)
	}
	ticking.Go(func() {
		ticks := time.Tick(time.Second)
		for seconds := 1; ; seconds++ {
			select {
			case <-ticks:
				line := fmt.Sprintf("Loading... %d s", seconds)
				for _, r := range replays {
					if read := r.Progress(); read > 0 && read < 1 {
						line += fmt.Sprintf(", %.0f%% read", 100*read)
					}
				}
				_, _ = io.WriteString(terminal, "\r"+line+"\x1b[K")
			case <-done:
				if seconds > 1 {
					_, _ = io.WriteString(terminal, "\r\x1b[K")
				}
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		ticking.Wait()
	})
}
