package launch

import (
	"os"
	"path/filepath"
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
		"srun --export=NONE sh":       "srun --export=A,B sh",
		"srun -n 2 --export X=1 sh":   "srun -n 2 --export X=1,A,B sh",
		"srun --export=all,X=1 sh":    "srun --export=all,X=1 sh",
		"srun sh --export=the-ranks'": "srun sh --export=the-ranks'",
	} {
		f := newForwarding(strings.Fields(line), []string{"A=1", "B=2"})
		f.throughSlurm()
		if got := strings.Join(f.command, " "); got != want || !slices.Equal(f.settings, []string{"SLURM_EXPORT_ENV=A,B"}) {
			t.Errorf("%s became %s with %q", line, got, f.settings)
		}
	}
}

func TestATuneFileNeverMeetsTheUsersList(t *testing.T) {
	script := filepath.Join(t.TempDir(), "job.sh")
	if err := os.WriteFile(script, []byte("mpirun --mca mca_base_env_list X ./app\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f := newForwarding([]string{"sh", script}, []string{"A=1", "B=2"})
	if err := f.throughOpenMPI4(); err == nil || len(f.settings) > 0 {
		t.Errorf("a script's list gave %q, %v", f.settings, err)
	}
	t.Setenv("OMPI_MCA_mca_base_env_list", "X")
	if err := f.throughOpenMPI4(); err != nil || !slices.Equal(f.settings, []string{"OMPI_MCA_mca_base_env_list=X;A;B"}) {
		t.Errorf("the environment's list gave %q, %v", f.settings, err)
	}
}
