package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// At each step, a rank of the halo examples swaps a row of every field with two neighbours.
const (
	haloFields    = 16
	haloStepBytes = 2 * haloFields * 256 * 8
)

// checkHalo takes the names of the two exchange functions, and steps summed over ranks.
func checkHalo(t *testing.T, each, packed *recording, eachName, packedName string, steps float64) {
	t.Helper()
	each.expect(t, table{
		eachName:      exchanges(2*haloFields, haloStepBytes),
		"MPI_Waitall": receives(2*haloFields, haloStepBytes).calls(1),
	}.times(steps))
	packed.expect(t, table{
		packedName:    exchanges(2, haloStepBytes),
		"MPI_Waitall": receives(2, haloStepBytes).calls(1),
	}.times(steps))
	if !strings.HasPrefix(each.stdout, "checksum") || each.stdout != packed.stdout {
		t.Errorf("the variants printed %q and %q", each.stdout, packed.stdout)
	}

	diff := erprint(t, "diff", "-printmode", "csv", "-metrics", "i.mpisend", each.path, packed.path).run(t)
	change := func(before, after float64) values {
		return values{"i.mpisend.base": before, "i.mpisend.new": after, "i.mpisend.delta": after - before}
	}
	byName(t, parseCSV(t, diff.stdout)).expect(t, table{
		total:      change(2*haloFields, 2),
		eachName:   change(2*haloFields, 0),
		packedName: change(0, 2),
	}.times(steps))
}

func TestHaloInGo(t *testing.T) {
	halo := compileGo(t, filepath.Join(root, "examples", "halo"))
	each, packed := record(t, "--", halo, "-steps", "20"), record(t, "--", halo, "-steps", "20", "-packed")
	checkHalo(t, each, packed, "main.exchangeEach", "main.exchangePacked", 4*20)
}

// With -np, collect must find the launcher of the program's own library.
func TestHaloInC(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		halo := mpi.compile(t, filepath.Join(root, "examples", "halo-c", "halo.c"))
		each, packed := mpi.recordWith(t, "-np", "2", "--", halo), mpi.record(t, 2, halo, "-packed")
		checkHalo(t, each, packed, "exchange_each", "exchange_packed", 2*500)
	})
}

func TestDemoRepeatsWithoutACompiler(t *testing.T) {
	t.Parallel()
	demo := command{
		args: []string{testenv.Program(t, "make"), "--silent", "demo", "BIN=" + t.TempDir()},
		dir:  root, env: []string{"CC=false"},
	}
	first := demo.run(t).stdout
	if second := demo.run(t).stdout; second != first {
		t.Errorf("the demo printed\n%s\nand then\n%s", first, second)
	}
	expectMention(t, first, `(?s) 0 +4,000  MPI_Waitall.*Uneven work: main.relax.*Advice: `)
	// The gain of the finding, and that of the second run.
	if gains := regexp.MustCompile(`(?s)saves about (\d+ ms).* -(\d+ ms) .*<Total>`).FindStringSubmatch(first); gains == nil || gains[1] != gains[2] {
		t.Errorf("the predicted gain is not the measured one:\n%s", first)
	}
}
