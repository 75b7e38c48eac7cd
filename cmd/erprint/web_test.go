package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestDiffWebSubtractsTheBaseAndEndsOnInterrupt(t *testing.T) {
	// Only the base has a clock profile, so the two offer different metrics.
	base := experimenttest.Build(t, "0 call 0ms 1ms main>MPI_Send send peer=1 bytes=5321\n1 sample 1ms main")
	changed := experimenttest.Build(t, "settings interval=0s\njob ranks=2\n0 call 0ms 1ms main>MPI_Send send peer=1 bytes=1000")
	erprint := exec.CommandContext(t.Context(), "erprint", "diff", "-metrics", "mpibytessent", "-web", base, changed)
	erprint.Env = append(os.Environ(), "HOME="+t.TempDir())
	out, err := erprint.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := erprint.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = erprint.Process.Signal(os.Interrupt)
		if err := erprint.Wait(); err != nil {
			t.Errorf("erprint ended with %v", err)
		}
	}()
	line, err := bufio.NewReader(out).ReadString('\n')
	_, url, found := strings.Cut(strings.TrimSpace(line), " at ")
	if err != nil || !found {
		t.Fatalf("erprint printed %q (%v)", line, err)
	}
	response, err := http.Get(url + "top")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(page), `"Flat":-4321`) {
		t.Errorf("got %v, with\n%s", err, page)
	}
}
