package shell

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/waitall/waitall/metrics"
)

const defaultsName = ".er.rc"

var preferenceLine = regexp.MustCompile(`(?i)^d(metrics|sort)\s+([^#]*)`)

// preferences are the keywords of dmetrics and dsort. They are meant for any experiment, so those
// that the open ones cannot give are passed over.
type preferences struct{ metrics, sort []string }

// columns returns the preferred columns that are available, if any.
func (p preferences) columns(available metrics.Set) metrics.Spec {
	spec, _ := metrics.ParseSpec(strings.Join(p.metrics, ":"), available) // The keywords were checked.
	return slices.DeleteFunc(spec, func(c metrics.Column) bool { return !available.Has(c.Metric) })
}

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
		if err := s.readDefaults(ctx, path); err != nil {
			s.warn(err.Error())
		}
	}
	if spec := s.preferred.columns(s.subject.Available()); len(spec) > 0 {
		s.setColumns(spec)
	}
	for _, keyword := range s.preferred.sort {
		if sort, err := prepareSort([]string{keyword}); err == nil && sort(ctx, s) == nil {
			break
		}
	}
}

// readDefaults puts the file's preferences before those of the files read earlier.
func (s *session) readDefaults(ctx context.Context, path string) error {
	text, err := os.ReadFile(path) //nolint:gosec // the name is fixed
	if err != nil {
		return err
	}
	var own preferences
	err = scanLines(path, bytes.NewReader(text), func(origin, line string) bool {
		if match := preferenceLine.FindStringSubmatch(line); match == nil {
			if err := s.applyDefault(ctx, line); err != nil {
				s.warn(origin + err.Error())
			}
		} else if strings.EqualFold(match[1], "sort") {
			own.sort = append(own.sort, s.knownKeywords(origin, match[2], "-")...)
		} else {
			own.metrics = append(own.metrics, s.knownKeywords(origin, match[2], "")...)
		}
		return true
	})
	s.preferred = preferences{append(own.metrics, s.preferred.metrics...), append(own.sort, s.preferred.sort...)}
	return err
}

// knownKeywords splits a list of keywords, each perhaps with a prefix, and warns of those that it drops.
func (s *session) knownKeywords(origin, list, prefix string) []string {
	return slices.DeleteFunc(splitKeywords(strings.Trim(list, `"' `)), func(keyword string) bool {
		_, err := parseSpec(strings.TrimPrefix(keyword, prefix), metrics.Every())
		if err != nil {
			s.warn(origin + err.Error())
		}
		return err != nil
	})
}

func (s *session) applyDefault(ctx context.Context, line string) error {
	t, err := parseLine(line)
	if err != nil {
		return err
	}
	if !t.defaultable {
		return fmt.Errorf("%s is not allowed in %s, which holds display settings only", t.name, defaultsName)
	}
	return s.perform(ctx, t)
}
