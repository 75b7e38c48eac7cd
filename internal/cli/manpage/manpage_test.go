package manpage

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestTextStaysText(t *testing.T) {
	const term, text = `--filter 'a\fB' "~x^"`, ".SH is no request, nor is `this`"
	var roff strings.Builder
	page := Page{Name: "tool", Summary: "do things", Sections: []Section{{Title: "Options", Entries: []Entry{{term, text}}}}}
	if err := page.Write(&roff); err != nil {
		t.Fatal(err)
	}
	groff := exec.Command(testenv.Program(t, "groff"), "-man", "-Tutf8", "-P-cbou")
	groff.Stdin = strings.NewReader(roff.String())
	shown, err := groff.CombinedOutput()
	for _, want := range []string{"tool - do things", "OPTIONS", term, text} {
		if err != nil || !strings.Contains(string(shown), want) {
			t.Errorf("got %v, and no %q in\n%s", err, want, shown)
		}
	}
}
