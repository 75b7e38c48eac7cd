package export_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/waitall/waitall/internal/output/export"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestAFailedWriteKeepsTheOldFileAndLeavesNoOther(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("old", []byte("old"), 0o600))
	failure := errors.New("failure")
	for _, path := range []string{"old", "absent"} {
		if err := export.WriteFile(path, func(w io.Writer) error { return errors.Join(writeNew(w), failure) }); !errors.Is(err, failure) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	wantContent(t, "old", "old")
	if entries, err := os.ReadDir("."); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("links", 0o700))
	check(t, os.WriteFile("private", []byte("old"), 0o600))
	for _, target := range []string{"private", "absent"} {
		link := filepath.Join("links", target)
		check(t, os.Symlink("../"+target, link))
		check(t, export.WriteFile(link, writeNew))
		wantContent(t, target, "new")
		if _, err := os.Readlink(link); err != nil {
			t.Error(err)
		}
	}
	if info, err := os.Stat("private"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	defer reader.Close()
	check(t, export.WriteFile(path, writeNew))
	if info, err := os.Stat(path); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		t.Fatalf("got %v, %v", info, err)
	}
	got := make([]byte, 3)
	if _, err := io.ReadFull(reader, got); err != nil || string(got) != "new" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestRefusedPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, experimenttest.Write("run.er", "0 sample 1ms main"))
	check(t, os.Rename("run.er", "renamed"))
	check(t, os.Symlink("renamed/manifest.json", "link"))
	check(t, os.Symlink("loop", "loop"))
	for path, want := range map[string]string{
		"renamed": "names an experiment", "mistyped.er": "names an experiment", "runs.erg": "or a group",
		"renamed/manifest.json": "inside the experiment", "renamed/logs/new": "inside the experiment", "link": "inside the experiment",
		".": "is a folder", "": "is empty", "loop": "symbolic links", "absent/out": "cannot write absent/out: no such file",
	} {
		if err := export.WriteFile(path, writeNew); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}
