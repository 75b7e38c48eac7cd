package shell

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAGroupSavedOnWindowsListsItsMembers(t *testing.T) {
	dir := t.TempDir()
	group := filepath.Join(dir, "runs.ERG")
	if err := os.WriteFile(group, []byte("\uFEFF#analyzer experiment group\rruns.1.er \r\n\r\n/data/b.er"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := expandGroups([]string{"a.er", group})
	if want := []string{"a.er", filepath.Join(dir, "runs.1.er"), "/data/b.er"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
