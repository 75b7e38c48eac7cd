package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAClosedPipeEndsQuietlyButHidesNoFailedCheck(t *testing.T) {
	unreceived := experimenttest.Build(t, "0 call 0 1 main>MPI_Send send peer=0")
	for _, c := range []struct {
		args   []string
		status int
	}{
		{[]string{"help"}, 0},
		{[]string{"-events", "-functions", unreceived}, 0},
		{[]string{"-functions", "-verify", unreceived}, statusCheckFailed},
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = writer.Close() })
		if err := reader.Close(); err != nil {
			t.Fatal(err)
		}
		var complaints strings.Builder
		erprint := exec.CommandContext(t.Context(), "erprint", c.args...)
		erprint.Stdout, erprint.Stderr = writer, &complaints
		if err := erprint.Run(); erprint.ProcessState.ExitCode() != c.status || c.status == 0 && complaints.Len() > 0 {
			t.Errorf("erprint %s ended with %v and said %q", c.args, err, complaints.String())
		}
	}
}
