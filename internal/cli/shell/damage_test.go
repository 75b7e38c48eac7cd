package shell

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// ring describes three ranks that pass messages of that size around, late, and then meet.
func ring(bytes int) string {
	var text strings.Builder
	for rank := range 3 {
		for i := range 60 {
			at := 100*i + 10*rank
			fmt.Fprintf(&text, "%d call %dms %dms main@ring.c:2>MPI_Send send peer=%d bytes=%d\n", rank, at, at+1, (rank+1)%3, bytes+i)
			fmt.Fprintf(&text, "%d call %dms %dms main@ring.c:3>MPI_Recv receive peer=%d bytes=%d\n", rank, at+1, 100*i+50, (rank+2)%3, bytes+i)
			fmt.Fprintf(&text, "%d call %dms %dms main@ring.c:4>MPI_Barrier collective\n", rank, at+51, 100*i+90)
			fmt.Fprintf(&text, "%d sample %dms main@ring.c:1\n", rank, 100*i+95)
		}
	}
	return text.String()
}

// erprint runs a command line in this process. An error is among what it said.
func erprint(t *testing.T, args ...string) (printed, said string, failed bool) {
	t.Helper()
	var out, log bytes.Buffer
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{MessageKey: "message"})
	console := Console{In: strings.NewReader(""), Out: &out, Err: &log, Log: zap.New(zapcore.NewCore(encoder, zapcore.AddSync(&log), zap.WarnLevel))}
	err := Run(t.Context(), console, args)
	if err != nil {
		log.WriteString(Explain(err))
	}
	return out.String(), log.String(), err != nil
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesUnder(t *testing.T, folder string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	noError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			files[name], err = os.ReadFile(filepath.Join(folder, name))
		}
		return err
	}))
	return files
}

// A harm replaces a file. Nil removes it.
type harm struct {
	name string
	data []byte
	// subtle is set if only a checksum could tell.
	subtle bool
}

func harmsTo(data, foreign, sibling []byte, random *rand.Rand) []harm {
	at := random.IntN(len(data))
	flipped, zeroed := bytes.Clone(data), bytes.Clone(data)
	flipped[at] ^= 1 << random.IntN(8)
	clear(zeroed[at/2 : at+1])
	return []harm{
		{"removed", nil, false}, {"emptied", []byte{}, false}, {"foreign", foreign, true},
		{"overwritten by a sibling", sibling, false}, {fmt.Sprint("cut at ", at), data[:at], false},
		{fmt.Sprint("flipped at ", at), flipped, true}, {fmt.Sprint("zeroed up to ", at), zeroed, true},
	}
}

var damageReports = [][]string{
	{"-metrics", "e.mpisend:e.mpibytessent:e.totalcpu", "-functions", "-ranks"}, {"-metrics", "i.mpiwait", "-functions"},
	{"-messages"}, {"-diagnose"}, {"-verify"}, {"-source", "main"}, {"-html", "out"}, {"-perfetto", "out"},
}

func TestDamageIsHarmlessOrNamed(t *testing.T) {
	for form, write := range map[string]func(path, text string) error{"sealed": experimenttest.Write, "raw": experimenttest.WriteUnsealed} {
		t.Run(form, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("HOME", t.TempDir())
			noError(t, os.WriteFile("ring.c", []byte("work\nsend\nreceive\nmeet\n"), 0o600))
			noError(t, write("a.er", ring(8)))
			noError(t, write("b.er", ring(800)))
			own, foreign := filesUnder(t, "a.er"), filesUnder(t, "b.er")
			run := func(report []string) (string, string, bool) {
				printed, said, failed := erprint(t, append(slices.Clone(report), "a.er")...)
				written, _ := os.ReadFile("out")
				noError(t, os.RemoveAll("out"))
				return printed + string(written), said, failed
			}
			var right, usual []string
			for _, report := range damageReports {
				printed, said, failed := run(report)
				if failed || strings.Contains(said, "unchecked") != (form == "raw") {
					t.Fatalf("%s of the sound experiment: %s", report, said)
				}
				right, usual = append(right, printed), append(usual, said)
			}
			expect := func(name string, h harm) {
				for i, report := range damageReports {
					printed, said, failed := run(report)
					if printed != right[i] && said == usual[i] && (form == "sealed" || !h.subtle) {
						t.Errorf("%s %s: %s is wrong, and silent", name, h.name, report)
					}
					if printed == "" && report[0] != "-verify" || failed && report[0] != "-verify" {
						t.Errorf("%s %s: %s does not report the rest: %s", name, h.name, report, said)
					}
				}
			}
			random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a seeded test
			logs, _ := fs.Glob(os.DirFS("a.er"), "logs/[^.]*")
			for i, name := range append([]string{"manifest.json"}, logs...) {
				path := filepath.Join("a.er", name)
				for _, h := range harmsTo(own[name], foreign[name], own[logs[i%len(logs)]], random) {
					noError(t, os.RemoveAll(path))
					if h.data != nil {
						noError(t, os.WriteFile(path, h.data, 0o600))
					}
					expect(name, h)
				}
				noError(t, os.WriteFile(path, own[name], 0o600))
				copied := filepath.Join(filepath.Dir(path), "copy of "+filepath.Base(path))
				noError(t, os.WriteFile(copied, own[name], 0o600))
				if printed, _, _ := run(damageReports[0]); printed != right[0] {
					t.Errorf("a copy of %s changed the counts:\n%s", name, printed)
				}
				noError(t, os.Remove(copied))
			}
		})
	}
}

func TestCountsOutliveTheManifest(t *testing.T) {
	path := experimenttest.Build(t, ring(8))
	right, _, _ := erprint(t, append(slices.Clone(damageReports[0]), path)...)
	noError(t, os.Remove(filepath.Join(path, "manifest.json")))
	if printed, said, _ := erprint(t, append(slices.Clone(damageReports[0]), path)...); printed != right || !strings.Contains(said, "has no manifest.json") {
		t.Errorf("got\n%s\n%s\nwant\n%s", said, printed, right)
	}
}
