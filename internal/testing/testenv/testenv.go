// Package testenv lets tests depend on programs that a developer's machine may lack.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing skips the test for want of something, or fails it where WAITALL_REQUIRE_TOOLS is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("WAITALL_REQUIRE_TOOLS") != "" {
		t.Fatalf("needs %s, and WAITALL_REQUIRE_TOOLS is set", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program that the test cannot run without.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}
