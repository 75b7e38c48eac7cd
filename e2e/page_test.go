package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

func TestThePageAndTheTraceHaveWindowsAndFiles(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		folder := t.TempDir()
		path, page, trace := filepath.Join(folder, "<b>.bin"), filepath.Join(folder, "report.html"), filepath.Join(folder, "trace")
		run := mpi.record(t, 2, mpi.compile(t, "windows.c"), path)
		run.report(t, "-html", page, "-perfetto", trace)
		if data, err := os.ReadFile(trace); err != nil || !bytes.Contains(data, []byte(path)) {
			t.Errorf("the trace does not name the file: %v", err)
		}

		p := browsertest.Open(t, page, "communication")
		shown := func(card string) (rows []string) {
			for _, cells := range p.Rows(card + " tbody tr") {
				rows = append(rows, strings.Join(cells[:4], " "))
			}
			return rows
		}
		expectList(t, "the files", shown(".comm-files"), path+" 18 48 24")
		expectList(t, "the puts", shown(".comm-pairs"), "1 0 2 16", "0 1 1 4")
		p.Choose(`[name="kind"]`, "gets")
		expectList(t, "the gets", shown(".comm-pairs"), "0 1 1 4")

		// This steps through all of rank 0's calls.
		p.Go("timeline?rank=0&at=0")
		details := browsertest.Eval[string](p, `Array.from({length: 200}, () => {
			document.querySelector(".timeline-rows").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
			return document.querySelector(".timeline-details").textContent;
		}).join()`)
		for _, want := range []string{"File " + path, "Target rank1"} {
			if !strings.Contains(details, want) {
				t.Errorf("no call's details have %q", want)
			}
		}
	})
}
