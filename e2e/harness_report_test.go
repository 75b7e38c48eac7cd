package e2e

import (
	"encoding/csv"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// recording is a run of collect and the experiment that it left.
type recording struct {
	result
	path string
}

// record runs collect with the arguments given. It must succeed and leave a valid experiment.
func record(t testing.TB, args ...string) *recording {
	t.Helper()
	return recordIn(t, nil, args)
}

func recordIn(t testing.TB, env, args []string) *recording {
	t.Helper()
	r := &recording{path: filepath.Join(t.TempDir(), "run.er")}
	c := collect(t, append([]string{"-o", r.path}, args...)...)
	c.env = env
	r.result = c.run(t)
	if err := errors.Join(r.open(t).Validate()...); err != nil {
		t.Errorf("the experiment is invalid: %v\n%s", err, r.stderr)
	}
	return r
}

func (r *recording) open(t testing.TB) *experiment.Experiment {
	t.Helper()
	opened, err := experiment.Open(r.path)
	if err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	return opened
}

// report returns what erprint prints for the commands given.
func (r *recording) report(t testing.TB, commands ...string) string {
	t.Helper()
	return erprint(t, slices.Concat(commands, []string{r.path})...).run(t).stdout
}

// rows returns the rows of any report, keyed by column.
func (r *recording) rows(t testing.TB, commands ...string) []map[string]string {
	t.Helper()
	return parseCSV(t, r.report(t, append([]string{"-printmode", "csv"}, commands...)...))
}

// functions returns the function list, with metrics named like "i.mpisend".
func (r *recording) functions(t testing.TB, metrics ...string) table {
	t.Helper()
	return byName(t, r.rows(t, "-metrics", strings.Join(metrics, ":"), "-functions"))
}

// expect checks exact values in the function list. Each function named must be listed.
func (r *recording) expect(t testing.TB, want table) {
	t.Helper()
	metrics := values{"i.mpicalls": 0} // so that functions with no message are listed
	for _, row := range want {
		maps.Copy(metrics, row)
	}
	r.functions(t, slices.Sorted(maps.Keys(metrics))...).expect(t, want)
}

func parseCSV(t testing.TB, text string) []map[string]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(records) == 0 {
		t.Fatalf("not a CSV table (%v):\n%s", err, text)
	}
	var rows []map[string]string
	for _, fields := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = fields[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// byName turns rows of a name and numbers into a table.
func byName(t testing.TB, rows []map[string]string) table {
	t.Helper()
	named := table{}
	for _, row := range rows {
		name := row["name"]
		if named[name] != nil {
			t.Errorf("%s is listed twice", name)
		}
		named[name] = values{}
		for column, text := range row {
			if column != "name" {
				named[name][column] = number(t, text)
			}
		}
	}
	return named
}

func number(t testing.TB, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
