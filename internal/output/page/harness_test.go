package page_test

import (
	"context"
	"encoding/csv"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/cli/shell"
	"github.com/waitall/waitall/internal/testing/browsertest"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// subject is experiments to run erprint on.
type subject struct {
	t     *testing.T
	paths []string
	run   func(context.Context, shell.Console, []string) error
}

// recorded builds an experiment from each text, for erprint to add up.
func recorded(t *testing.T, texts ...string) subject {
	t.Helper()
	s := subject{t: t, run: shell.Run}
	for _, text := range texts {
		s.paths = append(s.paths, experimenttest.Build(t, text))
	}
	return s
}

// compared builds two experiments for erprint diff.
func compared(t *testing.T, base, changed string) subject {
	t.Helper()
	s := recorded(t, base, changed)
	s.run = shell.Diff
	return s
}

// try runs erprint's commands, and returns the standard output.
func (s subject) try(commands ...string) (string, error) {
	var out, warnings strings.Builder
	console := shell.Console{In: strings.NewReader(""), Out: &out, Err: &warnings, Log: zap.NewNop()}
	err := s.run(s.t.Context(), console, slices.Concat(commands, s.paths))
	return out.String(), err
}

// erprint is try for commands that must succeed.
func (s subject) erprint(commands ...string) string {
	s.t.Helper()
	out, err := s.try(commands...)
	if err != nil {
		s.t.Fatalf("erprint %q: %v", commands, err)
	}
	return out
}

// html writes the page after some settings, and returns its path.
func (s subject) html(settings ...string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "report.html")
	s.erprint(slices.Concat(settings, []string{"-html", path})...)
	return path
}

// open shows the page at an address such as "timeline?rank=1".
func (s subject) open(address string, settings ...string) *browsertest.Page {
	s.t.Helper()
	return browsertest.Open(s.t, s.html(settings...), address)
}

// csv returns the rows of one report, each by the keys of its columns.
func (s subject) csv(commands ...string) []map[string]string {
	s.t.Helper()
	out := s.erprint(append([]string{"-printmode", "csv"}, commands...)...)
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(records) == 0 {
		s.t.Fatalf("erprint %q printed no CSV: %v\n%s", commands, err, out)
	}
	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, key := range records[0] {
			row[key] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func figure(t *testing.T, cell string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// nanoseconds turns the seconds of a CSV cell into the form of a data-value.
func nanoseconds(t *testing.T, seconds string) string {
	t.Helper()
	return strconv.FormatInt(int64(math.Round(figure(t, seconds)*1e9)), 10)
}
