package shell

import (
	"context"
	"errors"
	"io"

	"github.com/waitall/waitall/internal/export"
)

func exportCommands() []command {
	return []command{
		{name: "pprof", arguments: []string{"FILE"}, kind: output, prepare: preparePprof,
			help: "Write a pprof profile with a sample type for each metric"},
	}
}

func preparePprof(args []string) (action, error) {
	return func(ctx context.Context, s *session) error {
		if s.comparing {
			return errors.New("pprof does not go with diff: export each experiment, and use go tool pprof -diff_base")
		}
		return export.WriteFile(args[0], func(w io.Writer) error {
			profile, err := export.Profile(ctx, s.subject)
			if err != nil {
				return err
			}
			return profile.Write(w)
		})
	}, nil
}
