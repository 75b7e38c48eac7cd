package launch

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestRankProgramName(t *testing.T) {
	for arguments, want := range map[string]string{
		"-np 4 ./app -np 2": "./app",
		"-n 2 -- app":       "app",
		"--mca btl self --oversubscribe -x A=1 app": "app",
		"--map-by=core -genv A=1 -env B 2 app x":    "app",
		"-wdir /elsewhere ./app":                    "",
		"-host far ./app":                           "",
		"-x PATH=/opt/bin app":                      "",
		"--version":                                 "",
		"-np":                                       "",
	} {
		if got, certain := rankProgramName(strings.Fields(arguments)); got != want || certain != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", arguments, got, certain, want)
		}
	}
}

func TestSimultaneousRunsGetTheirOwnNumbers(t *testing.T) {
	d := destination{directory: t.TempDir()}
	create := func(path string) error { return os.Mkdir(path, 0o700) }
	for _, name := range []string{"test.9.er", "test.10.er", "other.50.er"} {
		if err := create(filepath.Join(d.directory, name)); err != nil {
			t.Fatal(err)
		}
	}
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := d.claim(create); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if entries, _ := os.ReadDir(d.directory); len(entries) != 23 || d.highestNumber() != 30 {
		t.Errorf("got %d experiments up to number %d, want 23 up to 30", len(entries), d.highestNumber())
	}
}

func TestPreloadListKeepsTheUsersEntries(t *testing.T) {
	got := preloadList("/c/waitall-preload-2.so", "/c/waitall-preload-1.so:liba.so /x/libb.so:")
	if want := "liba.so:/x/libb.so:/c/waitall-preload-2.so"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
