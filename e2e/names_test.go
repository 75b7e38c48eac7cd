package e2e

import (
	"debug/elf"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func runTool(t *testing.T, name string, args ...string) {
	t.Helper()
	command{args: append([]string{testenv.Program(t, name)}, args...)}.run(t)
}

func buildIDOf(t *testing.T, path string) string {
	t.Helper()
	const noteHeader = 16
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	note, err := file.Section(".note.gnu.build-id").Data()
	if err != nil {
		t.Fatal(err)
	}
	return hex.EncodeToString(note[noteHeader:])
}

// compileNamesakes builds namesakes/main.cpp, with the parts one and two from files of these names.
func compileNamesakes(t *testing.T, mpi *library, one, two string, flags ...string) string {
	t.Helper()
	dir, parts := t.TempDir(), []string{}
	for name, defines := range map[string][]string{one: {"-DPART=one", "-DTIMES=2"}, two: {"-DPART=two", "-DTIMES=3"}} {
		path := filepath.Join(dir, name)
		runTool(t, "install", "-D", source("namesakes/part.cpp"), path)
		parts = append(parts, mpi.compile(t, path, slices.Concat(flags, defines, []string{"-O3", "-c", "-I" + source("namesakes")})...))
	}
	slices.Sort(parts)
	return mpi.compile(t, "namesakes/main.cpp", slices.Concat(flags, parts)...)
}

func callsOf(count float64) values { return values{"i.mpicalls": count} }

func TestNamesakesHaveRowsOfTheirOwn(t *testing.T) {
	mpi := libraries()[0]
	var runs []*recording
	for _, debug := range []string{"-g", "-g0"} {
		run := mpi.record(t, 1, compileNamesakes(t, mpi, "ocean.cpp", "air.cpp", debug))
		run.expect(t, table{
			"step() (ocean.cpp)": callsOf(2), "(anonymous namespace)::hidden() (ocean.cpp)": callsOf(2),
			"step() (air.cpp)": callsOf(3), "(anonymous namespace)::hidden() (air.cpp)": callsOf(3),
			"void shared<int>(int, int)": callsOf(5), "one()": callsOf(4),
		})
		var lengthy []float64
		for name, row := range run.functions(t, "i.mpicalls") {
			if strings.HasPrefix(name, "void lengthy<") {
				lengthy = append(lengthy, row["i.mpicalls"])
			}
		}
		if slices.Sort(lengthy); !slices.Equal(lengthy, []float64{5, 7}) {
			t.Errorf("%s: the functions with long names have %v calls", debug, lengthy)
		}
		runs = append(runs, run)
	}
	byName(t, runs[0].rows(t, "-metrics", "i.mpicalls", "-name", "short", "-functions", runs[1].path)).
		expect(t, table{"step (air.cpp)": callsOf(6), "shared": callsOf(10), "one": callsOf(8)})
	byName(t, runs[0].rows(t, "-metrics", "i.mpicalls", "-filters", `FNAME("step") SOME IN USTACK`, "-functions")).expect(t, table{total: callsOf(5)})
	if said := erprint(t, "-csingle", "step", runs[0].path).try(t).stderr; !strings.Contains(said, "2  step() (ocean.cpp)") {
		t.Errorf("the plain name gave %q", said)
	}
	runs[0].report(t, "-csingle", "step", "2", "-source", "step (air.cpp)")
	mpi.record(t, 1, compileNamesakes(t, mpi, "ocean/part.cpp", "air/part.cpp")).
		expect(t, table{"step() (ocean/part.cpp)": callsOf(2), "step() (air/part.cpp)": callsOf(3)})
}

func TestNamesAreAddedAfterSealing(t *testing.T) {
	mpi, kept, debug := libraries()[0], t.TempDir(), t.TempDir()
	program, shared := compileRoutes(t, mpi, withTailCalls)
	served := http.NewServeMux()
	for _, path := range []string{program, shared} {
		id := buildIDOf(t, path)
		separate := filepath.Join(debug, ".build-id", id[:2], id[2:]+".debug")
		runTool(t, "install", "-D", path, separate)
		runTool(t, "cp", path, filepath.Join(kept, "unstripped-"+filepath.Base(path)))
		runTool(t, "objcopy", "--only-keep-debug", separate)
		runTool(t, "strip", path)
		served.HandleFunc("/buildid/"+id+"/debuginfo", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, separate) })
	}
	run := mpi.recordFast(t, program)
	const advice = "-addpath"
	if said := erprint(t, "-functions", "-lines", run.path).run(t).stderr; strings.Count(said, advice) != 1 {
		t.Errorf("of a stripped program it said %q", said)
	}
	run.report(t, "-index")

	other, _ := compileRoutes(t, mpi, withTailCalls, "-O1")
	if got := run.report(t, "-addpath", filepath.Dir(other), "-events"); strings.Contains(got, "main.c") {
		t.Error("another build gave names")
	}
	expectRoutes(t, run, "-addpath", kept)
	expectRoutes(t, run, "-pathmap", "/usr/lib/debug", debug)
	if got := run.report(t, "-addpath", debug, "-disasm", "chain"); !strings.Contains(got, "return second(v + 1)") {
		t.Errorf("the instructions lack their source:\n%s", got)
	}
	runTool(t, "rm", program, shared)
	expectRoutes(t, run, "-setpath", debug)
	if late := erprint(t, "-functions", "-addpath", kept, run.path).run(t); late.stderr != "" || !strings.Contains(late.stdout, "to_library") {
		t.Errorf("with the path last it printed\n%s%s", late.stdout, late.stderr)
	}

	server := httptest.NewServer(served)
	defer server.Close()
	fetching := erprint(t, "-functions", run.path)
	fetching.env = []string{"DEBUGINFOD_URLS=" + server.URL, "DEBUGINFOD_CACHE_PATH=" + t.TempDir()}
	want := run.report(t, "-addpath", kept, "-functions")
	if got := fetching.run(t).stdout; got != want {
		t.Errorf("a server gave\n%s\nwant\n%s", got, want)
	}

	run.report(t, "-index", "-addpath", kept)
	runTool(t, "rm", "-r", kept)
	expectRoutes(t, run)
	run.expect(t, table{"direct": callsOf(4), "in_library": callsOf(2), "MPI_Bcast": callsOf(float64(len(routes)))})
	if got := run.report(t, "-functions"); got != want {
		t.Errorf("the stored names gave\n%s\nwant\n%s", got, want)
	}
	stored, _ := filepath.Glob(filepath.Join(run.path, "names", "*"))
	if err := os.Truncate(stored[0], 100); err != nil {
		t.Fatal(err)
	}
	if said := erprint(t, "-functions", run.path).run(t).stderr; !strings.Contains(said, "is ignored") {
		t.Errorf("of damaged names it said %q", said)
	}
}

func TestACopyOfTheCommandsProgramHasItsNames(t *testing.T) {
	mpi := libraries()[0]
	program, copied := mpi.compile(t, "inlined.c"), filepath.Join(t.TempDir(), "copy")
	script := []string{"--", "sh", "-c", `copy=$1; shift; cp "$0" "$copy" && "$@" "$copy" && rm "$copy"`, program, copied}
	run := mpi.recordWith(t, append(script, mpi.launch(t, 1)...)...)
	runTool(t, "rm", program)
	run.expect(t, table{"host": exchanges(3, 4)})
}
