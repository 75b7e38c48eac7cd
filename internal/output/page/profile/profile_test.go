package profile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	calls "github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func open(t *testing.T, text string) report.Side {
	t.Helper()
	return report.Side{Name: "run", Subject: report.Subject{run.New(experimenttest.Open(t, text))}}
}

func build(t *testing.T, side report.Side, budget int) *Profile {
	t.Helper()
	p, err := Build(t.Context(), side, Options{Base: side}, budget)
	if err != nil {
		t.Fatal(err)
	}
	if size := jsonSize(p); size > budget {
		t.Errorf("the profile has %d bytes, over its budget of %d", size, budget)
	}
	return p
}

func (v values) of(m metrics.Metric) int64 {
	for pair := range slices.Chunk(v, 2) {
		if pair[0] == int64(m) {
			return pair[1]
		}
	}
	return 0
}

func TestFoldingKeepsTotals(t *testing.T) {
	const phases, steps = 10, 200
	var text strings.Builder
	for i := range phases * steps {
		fmt.Fprintf(&text, "0 sample %dms main>phase%d>step%d cpu=%dms\n", i, i/steps, i%steps, i%steps+1)
	}
	text.WriteString("0 call 1ns 2ns main>rare>MPI_Send send peer=0 bytes=1\n")
	side := open(t, text.String())
	const eachPhase = int64(steps * (steps + 1) / 2 * time.Millisecond)

	for _, c := range []struct {
		budget          int
		folded, omitted bool
	}{{1_000_000, false, false}, {30_000, true, false}, {9_000, true, true}} {
		p := build(t, side, c.budget)
		if p.Tree.Folded > 0 != c.folded || p.Functions.Omitted > 0 != c.omitted {
			t.Errorf("in %d bytes, %d paths are folded and %d functions omitted", c.budget, p.Tree.Folded, p.Functions.Omitted)
		}
		inclusive, inTree := make([]int64, len(p.Tree.Parent)), map[string]int64{}
		for i, parent := range slices.Backward(p.Tree.Parent) {
			inclusive[i] += p.Tree.Exclusive[i].of(metrics.TotalCPU)
			if function := p.Tree.Function[i]; function != foldedFunction {
				inTree[p.Functions.Names[function]] += inclusive[i]
			}
			if i > 0 {
				inclusive[parent] += inclusive[i]
			}
		}
		if inTree[calls.TotalName] != phases*eachPhase || inTree["phase7"] != eachPhase {
			t.Errorf("in %d bytes, the total is %d and a phase %d", c.budget, inTree[calls.TotalName], inTree["phase7"])
		}
		if _, kept := inTree["rare"]; !kept {
			t.Errorf("in %d bytes, the only sender was folded", c.budget)
		}
		if got := p.Functions.Exclusive[slices.Index(p.Functions.Names, "step199")].of(metrics.TotalCPU); got != int64(phases*steps*time.Millisecond) {
			t.Errorf("in %d bytes, the list gives step199 %d ns", c.budget, got)
		}
	}
}

func TestHugeNamesAreCutAndStayDistinct(t *testing.T) {
	name := strings.Repeat("x", longestText+100)
	p := build(t, open(t, "0 sample 1ms "+name+"a>"+name+"b"), 10*longestText)
	if names := p.Functions.Names; len(names) != 3 || names[1] == names[2] {
		t.Errorf("got %q", names)
	}
}

func TestOnlySourceFilesAreQuoted(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"old.c": "shown\n" + strings.Repeat("\n", contextLines) + "private\n", "new.F90": "shown\n", "empty.c": "",
		"notes": "private\n", "binary.c": "private\x00\n",
	} {
		path, modified := filepath.Join(folder, name), time.Unix(1, 0)
		if name == "new.F90" {
			modified = time.Now().AddDate(1, 0, 0)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, modified, modified); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("notes", filepath.Join(folder, "link.c")); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(folder, "folder.c"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, problem := range map[string]string{
		"old.c": "", "new.F90": "newer than the run", "empty.c": "past its end", "lost.c": "missing", "folder.c": "not a regular file",
		"notes": "left out", "link.c": "left out", "binary.c": "left out",
	} {
		p := build(t, open(t, "0 sample 1ms main@"+filepath.Join(folder, name)+":1"), 100_000)
		if got := p.Sources[0].Problem; !strings.Contains(got, problem) || problem == "" && got != "" {
			t.Errorf("%s: the problem is %q, want %q", name, got, problem)
		}
		lines, _ := json.Marshal(p.Sources[0].Text)
		if shown := name == "old.c" || name == "new.F90"; strings.Contains(string(lines), "shown") != shown || strings.Contains(string(lines), "private") {
			t.Errorf("%s is quoted as %s", name, lines)
		}
	}
}

func TestHottestSourceComesFirst(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "0 sample %dms main@/absent/part%d.c:1 cpu=%dms\n", i, i, i+1)
	}
	p := build(t, open(t, text.String()), 12_000)
	if p.SourcesOmitted == 0 || len(p.Sources) != 200-p.SourcesOmitted || p.Sources[0].Path != "/absent/part199.c" {
		t.Errorf("got %v, and %d omitted", p.Sources, p.SourcesOmitted)
	}
}
