package spill

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const part, parts = 1 << 20, 2*inMemory>>20 + 1

func fill(s *Store) (offsets []int64) {
	for i := range parts {
		offsets = append(offsets, s.Append(bytes.Repeat([]byte{byte(i)}, part)))
	}
	return offsets
}

func TestWhatIsSpilledComesBackAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var s Store
	defer s.Close()
	for i, offset := range fill(&s) {
		got := make([]byte, part)
		if err := s.Read(got, offset); err != nil || bytes.Count(got, []byte{byte(i)}) != part {
			t.Errorf("part %d came back as %v...; error %v", i, got[:4], err)
		}
	}
	if named, err := os.ReadDir(folder); err != nil || len(named) > 0 || len(s.tail) > inMemory {
		t.Errorf("%d bytes are in memory, and the folder has %v; error %v", len(s.tail), named, err)
	}
}

func TestAFailureNamesTheFolder(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	for cause, s := range map[string]*Store{"no such file": {}, "no space left": {file: full}} {
		fill(s)
		if err := s.Err(); !errors.As(err, new(*Error)) || !strings.Contains(err.Error(), missing+": "+cause) || s.Read(nil, 0) == nil {
			t.Errorf("got %v, want %q", err, cause)
		}
		s.Close()
	}
}
