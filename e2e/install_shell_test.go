package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// checkManualPages looks in each page, as man finds and shows it, for every option in the command's help.
func checkManualPages(t *testing.T, prefix string) {
	t.Helper()
	for name, option := range map[string]string{"collect": `--[a-z-]+`, "erprint": `(?m)^-[a-z_]+`} {
		page := command{args: []string{testenv.Program(t, "man"), "--warnings", "-M", prefix + "/share/man", name}}.run(t)
		help := command{args: []string{prefix + "/bin/" + name, "--help"}}.run(t).stdout
		options := regexp.MustCompile(option).FindAllString(help, -1)
		if len(options) < 20 || strings.Contains(page.stderr, "warning") {
			t.Errorf("%s's help lists %q, and man said %q", name, options, page.stderr)
		}
		for _, want := range append(options, release) {
			expectText(t, page.stdout, want)
		}
	}
}

const bashCompletion = "/usr/share/bash-completion/bash_completion"

// completeInBash prints what Tab offers at the end of the line in $1.
const completeInBash = `. ` + bashCompletion + `
COMP_LINE=$1 COMP_POINT=${#1}
read -ra COMP_WORDS <<<"$1"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_completion_loader "${COMP_WORDS[0]}"
"__start_${COMP_WORDS[0]}"
printf '%s\n' "${COMPREPLY[@]}"`

func checkCompletions(t *testing.T, prefix string) {
	t.Helper()
	if _, err := os.Stat(bashCompletion); err != nil {
		testenv.Missing(t, "bash-completion")
	}
	env := []string{"PATH=" + prefix + "/bin:" + os.Getenv("PATH"), "XDG_DATA_DIRS=" + prefix + "/share"}
	for line, want := range map[string]string{
		"collect --ins":             "--inside",
		"collect -np 4 --bcast l":   "linear",
		"collect -latency 1us -p h": "hi",
		"erprint -diagn":            "-diagnose",
		"erprint diff -fail-ab":     "-fail-above",
		"erprint -metrics i.mpisen": "i.mpisend",
	} {
		offered := command{env: env, args: []string{"bash", "-c", completeInBash, "bash", line}}.run(t)
		if !slices.Equal(strings.Fields(offered.stdout), []string{want}) {
			t.Errorf("after %q bash offers %q, want %s\n%s", line, offered.stdout, want, offered.stderr)
		}
	}
	for _, name := range []string{"collect", "erprint"} {
		expectText(t, readText(t, prefix, "share/zsh/site-functions/_"+name), "#compdef "+name)
		expectText(t, readText(t, prefix, "share/fish/vendor_completions.d/"+name+".fish"), "complete -c "+name)
	}
}
