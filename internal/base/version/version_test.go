package version

import (
	"regexp"
	"testing"
)

func TestABuildWithNoStampStillHasAVersion(t *testing.T) {
	if got := String(); !regexp.MustCompile(`^v\d+\.\d+\.\d+`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}
