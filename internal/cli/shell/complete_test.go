package shell

import (
	"os"
	"regexp"
	"testing"
)

func TestTabExtendsALineAsFarAsChoicesAgree(t *testing.T) {
	functions := func() []string { return []string{"solve_x", "main", "solve_y", "main"} }
	for start, want := range map[string]string{
		"FUNC": "functions ", "metr": "metric", "zz": "zz", "metrics e.mpisend:i.%totalc": "metrics e.mpisend:i.%totalcpu",
		"limit m": "limit m", "fsingle so": "fsingle solve_", "src m": "src main",
	} {
		if got, _ := completeLine(start, functions); got != want {
			t.Errorf("%q became %q, want %q", start, got, want)
		}
	}
}

func TestTheReferenceNamesEveryCommand(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/erprint.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range commandNames() {
		if !regexp.MustCompile("(?m)^\\| [^|]*`-" + name + "[ `]").Match(page) {
			t.Errorf("docs/reference/erprint.md has no row for -%s", name)
		}
	}
}
