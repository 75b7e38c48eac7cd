package procinfo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Rank is a process's place among the copies that one launcher started.
type Rank struct {
	Number, Size int
	// Job is the same on all ranks of one launch, and on no other's. It is fit for a file name.
	Job string
	// Signalled is set if the launcher's signals reach the rank's children, whatever their process group.
	Signalled bool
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
	case os.Getenv("PMI_RANK") != "" && hydraAddress() != "":
		return newRank("PMI_RANK", "PMI_SIZE", hydraAddress(), false)
	case step != "":
		return newRank("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", step, true)
	}
	return nil
}

func newRank(numberVariable, sizeVariable, job string, signalled bool) *Rank {
	number, numberErr := strconv.Atoi(os.Getenv(numberVariable))
	size, sizeErr := strconv.Atoi(os.Getenv(sizeVariable))
	if cmp.Or(numberErr, sizeErr) != nil || size < 2 || number < 0 || number >= size {
		return nil
	}
	digest := sha256.Sum256(fmt.Append(nil, job, size))
	return &Rank{Number: number, Size: size, Job: fmt.Sprintf("%x", digest[:8]), Signalled: signalled}
}

// valuesOf returns the values of some environment variables as one text.
func valuesOf(names ...string) string {
	var values []string
	for _, name := range names {
		values = append(values, os.Getenv(name))
	}
	return strings.Join(values, " ")
}

// hydraAddress returns the host and port on which MPICH's launcher listens, or "" under another launcher.
// It stands for the job's name, which the environment lacks. The proxy on each host has it as an argument.
func hydraAddress() string {
	for pid := os.Getppid(); pid > 0; pid = Parent(pid) {
		arguments := strings.Split(File(pid, "cmdline"), "\x00")
		if i := slices.Index(arguments, "--control-port"); i >= 0 && i+1 < len(arguments) {
			return arguments[i+1]
		}
	}
	return ""
}
