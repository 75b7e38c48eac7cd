package shell

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const defaultsName = ".er.rc"

// defaultable lists what a defaults file may hold. The file may be a stranger's, so none of these
// writes, runs a script, drops events or decides the exit status.
var defaultable = []string{
	"metrics", "sort", "limit", "printmode", "name", "compare", "sthresh", "dthresh",
	"pathmap", "setpath", "addpath", "object_show", "object_hide", "object_api", "objects_default",
}

var defaultsSpelling = regexp.MustCompile(`(?i)^d(metrics|sort)\b`)

// applyDefaults reads the home directory's defaults and then this one's. A bad line only warns,
// since the file may be meant for Sun's tool or for another kind of experiment.
func (s *session) applyDefaults(ctx context.Context) {
	var last os.FileInfo
	for _, path := range []string{filepath.Join(os.Getenv("HOME"), defaultsName), defaultsName} {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || os.SameFile(last, info) {
			continue
		}
		last = info
		text, err := os.ReadFile(path) //nolint:gosec // the name is fixed
		if err == nil {
			err = scanLines(path, bytes.NewReader(text), func(origin, line string) bool {
				if err := s.applyDefault(ctx, line); err != nil {
					s.warn(origin + err.Error())
				}
				return true
			})
		}
		if err != nil {
			s.warn(err.Error())
		}
	}
}

func (s *session) applyDefault(ctx context.Context, line string) error {
	t, err := parseLine(defaultsSpelling.ReplaceAllString(line, "$1"))
	if err != nil {
		return err
	}
	if !slices.Contains(defaultable, t.name) {
		return fmt.Errorf("%s is not allowed in %s, which holds display settings only", t.name, defaultsName)
	}
	return s.perform(ctx, t)
}
