package procinfo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Rank is a process's place among the copies that one launcher started.
type Rank struct {
	Number, Size int
	// Job is the same on all ranks of one launch, and on no other's. It is fit for a file name.
	Job string
	// Slurm is set if srun is the launcher. Its signals reach the rank's children, whatever their process group.
	Slurm bool
}

// OwnRank returns nil unless a launcher started this process as one of several. Slurm also sets a
// rank in batch scripts and interactive shells, where it stands for no other copies.
func OwnRank() *Rank {
	step := ""
	if os.Getenv("SLURM_STEP_ID") != "" && os.Getenv("SLURM_PTY_PORT") == "" {
		step = valuesOf("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT")
	}
	// Slurm comes last, since the other launchers use it to start their daemons.
	switch {
	case os.Getenv("OMPI_COMM_WORLD_RANK") != "":
		return newRank("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
			valuesOf("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"), false)
	case hydraJob() != "":
		return newRank("PMI_RANK", "PMI_SIZE", hydraJob(), false)
	case step != "":
		return newRank("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", step, true)
	}
	return nil
}

func newRank(numberVariable, sizeVariable, job string, slurm bool) *Rank {
	number, numberErr := strconv.Atoi(os.Getenv(numberVariable))
	size, sizeErr := strconv.Atoi(os.Getenv(sizeVariable))
	if cmp.Or(numberErr, sizeErr) != nil || size < 2 || number < 0 || number >= size {
		return nil
	}
	digest := sha256.Sum256(fmt.Append(nil, job, size))
	return &Rank{Number: number, Size: size, Job: fmt.Sprintf("%x", digest[:8]), Slurm: slurm}
}

// valuesOf returns the values of some environment variables as one text.
func valuesOf(names ...string) string {
	var values []string
	for _, name := range names {
		values = append(values, os.Getenv(name))
	}
	return strings.Join(values, " ")
}

// hydraJob returns what stands for the job's name under a launcher of MPICH's family, or else "".
// Intel's sets a variable. For the others it is the address on which the launcher listens, which the
// proxy on each host has as an argument.
func hydraJob() string {
	if os.Getenv("PMI_RANK") == "" {
		return ""
	}
	for pid := os.Getppid(); pid > 0; pid = Parent(pid) {
		arguments := strings.Split(File(pid, "cmdline"), "\x00")
		if i := slices.Index(arguments, "--control-port"); i >= 0 && i+1 < len(arguments) {
			return arguments[i+1]
		}
	}
	return os.Getenv("I_MPI_HYDRA_UUID")
}

// Abort has the launcher end the job, whose other ranks would wait in MPI_Init for ever for one that
// never starts. Open MPI's launcher sees that for itself. What cannot be asked is left undone.
func (r *Rank) Abort(status int) {
	switch {
	case r.Slurm:
		_ = exec.Command("scancel", "--signal=TERM", os.Getenv("SLURM_JOB_ID")+"."+os.Getenv("SLURM_STEP_ID")).Run()
	case hydraJob() != "":
		if socket, err := strconv.Atoi(os.Getenv("PMI_FD")); err == nil {
			_ = syscall.Sendto(socket, fmt.Appendf(nil, "cmd=abort exitcode=%d\n", status), 0, nil)
		}
	}
}
