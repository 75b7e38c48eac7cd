package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	var complaints strings.Builder
	erprint := exec.CommandContext(t.Context(), "erprint", "-help")
	erprint.Stdout, erprint.Stderr = writer, &complaints
	if err := erprint.Start(); err != nil {
		t.Fatal(err)
	}
	if err := erprint.Wait(); complaints.Len() > 0 || erprint.ProcessState.ExitCode() > 0 {
		t.Errorf("erprint ended with %v and said %q", err, complaints.String())
	}
}
