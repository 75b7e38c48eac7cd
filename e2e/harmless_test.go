package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func (r *recording) expectOutputOf(t *testing.T, plain command) {
	t.Helper()
	if want := plain.run(t).stdout; r.stdout != want || want == "" {
		t.Errorf("the program printed\n%s\nand without collect\n%s", r.stdout, want)
	}
}

// A script hides the library from collect, which then has to be ready for the functions of any.
func TestAbsentFunctionsStayAbsent(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		script := append([]string{"sh", "-c", `"$@"`, "sh"}, mpi.launch(t, 1, mpi.compile(t, "optional.c", "-ldl"))...)
		run := mpi.recordWith(t, script...)
		run.expectOutputOf(t, command{args: script, env: mpi.env})
		run.expect(t, table{"main": exchanges(1, 1)})
	})
	t.Run("no MPI", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "serial")
		command{args: []string{testenv.Program(t, "gcc"), "-DSERIAL", source("optional.c"), "-o", program}}.run(t)
		record(t, program).expectOutputOf(t, command{args: []string{program}})
	})
}

func TestAProgramKeepsItsOwnUseOfVariables(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "own_variables.c")
		for _, when := range []string{"before", "after"} {
			t.Run(when, func(t *testing.T) {
				launch := mpi.launch(t, 1, program, when)
				run := mpi.recordWith(t, append([]string{"--pvars", "--pvar-interval", "0", "--"}, launch...)...)
				run.expectOutputOf(t, command{args: launch, env: mpi.env})
				// The longest queue comes after the program's MPI_T_finalize.
				queue := variableSeries(run.open(t).Processes[0])["pml_ob1_unexpected_msgq_length"]
				if strings.Contains(run.report(t, "-header"), "Open MPI") && !slices.Contains(queue, "7") {
					t.Errorf("want a peak of 7, got %v", queue)
				}
			})
		}
	})
}

func TestAListOfVariablesThatCollectCannotSee(t *testing.T) {
	site := newLaunchSite(t, debianOpenMPI)
	if err := os.WriteFile(filepath.Join(site.dir, "site.conf"), []byte("mca_base_env_list = GREETING=hello\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	line := `$COLLECT sh -c 'OMPI_MCA_mca_base_param_files=$PWD/site.conf $MPIRUN -np 2 sh -c "printenv GREETING; exec $APP"'`
	if said := site.shell(line).run(t).stdout; said != "hello\nhello\n" {
		t.Errorf("the ranks printed %q", said)
	}
	site.holds(t, "test.1.er", 1, 2)
}
