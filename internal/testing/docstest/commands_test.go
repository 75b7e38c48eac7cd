package docstest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/internal/testing/testenv"
)

var (
	// commandLine captures the collect or erprint of a line, without any launcher in front or comment behind.
	commandLine = regexp.MustCompile(`^(?:(?:mpirun|mpiexec|srun|ssh) (?:.*? )?)?((?:collect|erprint) .*?)(?: +#.*)?$`)
	// placeholder marks a synopsis, which shows a form and cannot be run. Quoted words are none.
	placeholder = regexp.MustCompile(`^[^']*(\[|\.\.\.|\b(N|NAME|FILE|BASE|DIR|SHELL|EXPERIMENT)\b)`)
	option      = regexp.MustCompile(`(?:^|[ \[])(--?[A-Za-z][\w-]*)`)
	experiments = regexp.MustCompile(`[\w.-]+\.erg?\b`)
	needsMPI    = regexp.MustCompile(`\b(mpirun|mpiexec|srun|job\.sh)\b`)
)

func commandLines(p page) (lines []string) {
	candidates := slices.Clone(p.spans)
	for _, b := range p.blocks {
		if b.language != "console" {
			candidates = append(candidates, strings.Split(b.text, "\n")...)
		}
	}
	for _, candidate := range candidates {
		if match := commandLine.FindStringSubmatch(strings.TrimSpace(candidate)); match != nil {
			lines = append(lines, match[1])
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestCommandLinesRun(t *testing.T) {
	count := 0
	for _, p := range readPages(t) {
		for _, line := range commandLines(p) {
			count++
			t.Run(filepath.Base(p.name)+":"+line, func(t *testing.T) {
				t.Parallel()
				if strings.Contains(line, "| man ") {
					testenv.Program(t, "man")
				}
				if strings.HasPrefix(line, "collect") {
					tryCollect(t, line)
				} else {
					tryErprint(t, line)
				}
			})
		}
	}
	if count == 0 {
		t.Error("found no command lines")
	}
}

// tryCollect records a simulated program. A line that needs MPI gets a dry run, on stand-ins.
func tryCollect(t *testing.T, line string) {
	if placeholder.MatchString(line) {
		checkOptions(t, line)
		return
	}
	if !strings.Contains(line, " -- ") {
		line += " -- mpirun ./app"
	}
	dir := t.TempDir()
	if needsMPI.MatchString(line) {
		line = strings.Replace(line, "collect", "collect -n", 1)
		for _, name := range []string{"mpirun", "mpiexec", "srun", "job.sh", "app", "python3"} {
			writeFile(t, dir, name, "#!/bin/sh\n")
		}
	} else {
		line = strings.NewReplacer("./app", "stencil", "./goapp", "stencil").Replace(line)
	}
	if output, status := runLine(t, dir, line); status != 0 {
		t.Errorf("status %d:\n%s", status, output)
	}
}

// tryErprint gives a line every experiment that it names, and a default one.
func tryErprint(t *testing.T, line string) {
	if placeholder.MatchString(line) || line == "erprint diff" {
		checkOptions(t, line)
		return
	}
	dir := t.TempDir()
	if strings.Contains(line, " -web") {
		// It would serve for ever. Experiments are opened only once the whole line is parsed.
		if output, _ := runLine(t, dir, line); !strings.HasPrefix(output, "erprint: no experiment ") {
			t.Error(output)
		}
		return
	}
	writeFile(t, dir, "flamegraph.pl", "#!/bin/sh\ncat\n")
	names := append(experiments.FindAllString(line, -1), "test.1.er")
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if strings.HasSuffix(name, ".erg") {
			writeFile(t, dir, name, "#analyzer experiment group\ntest.1.er\n")
		} else if err := experimenttest.Write(filepath.Join(dir, name), ring); err != nil {
			t.Fatal(err)
		}
	}
	output, status := runLine(t, dir, line)
	// Text names a command without its arguments, as in "erprint -metrics takes keywords".
	named := len(strings.Fields(line)) == 2 && strings.HasPrefix(output, "erprint: wrong arguments for ")
	if status != 0 && !named {
		t.Errorf("status %d:\n%s", status, output)
	}
}

// checkOptions checks that the help of a synopsis's command has each of its options.
func checkOptions(t *testing.T, line string) {
	own, _, _ := strings.Cut(line, " -- ")
	help, _ := runLine(t, t.TempDir(), strings.Fields(line)[0]+" --help")
	known := optionsIn(help)
	for _, name := range optionsIn(own) {
		if !slices.Contains(known, name) {
			t.Errorf("the help has no option %s", name)
		}
	}
}

func optionsIn(text string) (names []string) {
	for line := range strings.Lines(text) {
		for _, match := range option.FindAllStringSubmatch(line, -1) {
			names = append(names, strings.TrimLeft(match[1], "-"))
		}
	}
	return names
}

// ring is a run with all that the pages ask of one: 16 ranks, 3 s, samples, messages, a collective and a variable.
var ring = func() string {
	const ranks = 16
	text := "variable pml_ob1_unexpected_msgq_length class=level\ninside view=whole\n"
	for rank := range ranks {
		text += fmt.Sprintf(`
%[1]d call 0 1ms main>MPI_Init
%[1]d sample 1s main>solve@app.c:10
%[1]d call 1.5s 1.55s main>solve@app.c:11>MPI_Send send peer=%[2]d bytes=2048
%[1]d call 2s 2.1s main>solve@app.c:12>MPI_Recv receive peer=%[3]d bytes=2048 reading variable=pml_ob1_unexpected_msgq_length value=1
%[1]d call 2.2s 2.3s main>MPI_Allreduce collective bytes=8 inner-send peer=%[2]d bytes=8 inner-receive peer=%[3]d bytes=8
%[1]d call 2.9s 3s main>MPI_Finalize
`, rank, (rank+1)%ranks, (rank+ranks-1)%ranks)
	}
	return text
}()
