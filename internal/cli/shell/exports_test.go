package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAnInterruptedExportKeepsTheOldFileAndLeavesNoOther(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := newSession(Console{}, false).exportTo(t.Context(), path, func(ctx context.Context, w io.Writer) error {
		if _, err := io.WriteString(w, "half"); err != nil {
			return err
		}
		if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, errInterrupted) {
		t.Errorf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); string(content) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, and its folder %v", content, entries)
	}
}

func TestAnExportToADashGoesWhereReportsDo(t *testing.T) {
	path, out := experimenttest.Build(t, ring(8)), filepath.Join(t.TempDir(), "out")
	const want = "main;MPI_Send 180\n"
	if printed, said, _ := erprint(t, "-metrics", "e.mpisend", "-folded", "-", path); printed != want {
		t.Errorf("printed %q, and said %q", printed, said)
	}
	printed, _, _ := erprint(t, "-outfile", out, "-metrics", "e.mpisend", "-folded", "-", path)
	if written, _ := os.ReadFile(out); printed != "" || string(written) != want {
		t.Errorf("printed %q, and wrote %q", printed, written)
	}
}
