package launch

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyACommandThatMayLeaveTheHostIsReadiedForIt(t *testing.T) {
	for _, name := range hostVariables {
		t.Setenv(name, "")
	}
	for line, want := range map[string]bool{
		"./app -f input": false, "mpirun -np 2 ./app": false, "mpirun -H a,b ./app": true, "mpiexec -f hosts ./app": true,
		"timeout 9 mpirun --hostfile=h ./app": true, "srun ./app": true, "bash job.sh": true,
	} {
		if got := mayReachOtherHosts(strings.Fields(line), false); got != want {
			t.Errorf("%s: %v, want %v", line, got, want)
		}
	}
	t.Setenv("SLURM_JOB_ID", "1")
	if !mayReachOtherHosts([]string{"mpirun", "./app"}, false) {
		t.Error("an allocation was taken for one host")
	}
}

func TestSlurmExportListsAreWidened(t *testing.T) {
	t.Setenv("SLURM_EXPORT_ENV", "NONE")
	t.Setenv("SRUN_EXPORT_ENV", "")
	for line, want := range map[string]string{
		"srun --export=NONE sh":                               "srun --export=A,B sh",
		"srun -n 2 --export X=1 sh":                           "srun -n 2 --export X=1,A,B sh",
		"srun --export=all,X=1 sh":                            "srun --export=all,X=1 sh",
		"srun -J test -lvJ sh --comment env --export=NONE sh": "srun -J test -lvJ sh --comment env --export=A,B sh",
		"srun --label -K --exp NIL sh":                        "srun --label -K --exp A,B sh",
		"srun -J --export=NONE sh":                            "srun -J --export=NONE sh",
		"srun --overlap sh --export=NONE":                     "srun --overlap sh --export=NONE",
		"nice srun -n1 sh : --export=X sh":                    "nice srun -n1 sh : --export=X,A,B sh",
		"srun sh --export=the-ranks'":                         "srun sh --export=the-ranks'",
	} {
		f := newForwarding(strings.Fields(line), []string{"A=1", "B=2"})
		f.throughSlurm()
		if got := strings.Join(f.command, " "); got != want || !slices.Equal(f.settings, []string{"SLURM_EXPORT_ENV=A,B"}) {
			t.Errorf("%s became %s with %q", line, got, f.settings)
		}
	}
}
