package buildcache

import (
	"strings"
	"testing"
)

func TestACraysWrapperIsPassedOver(t *testing.T) {
	t.Setenv("CRAYPE_VERSION", "2.7")
	for given, want := range map[string]string{"": "gcc", "cc": "gcc", "/opt/cray/bin/cc -g": "gcc", "clang -g": "clang -g"} {
		t.Setenv("CC", given)
		if got := strings.Join(compiler(), " "); got != want {
			t.Errorf("CC=%s: got %s, want %s", given, got, want)
		}
	}
}
