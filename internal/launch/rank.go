package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// rank is collect's place in a job, when a launcher has started it once for each rank.
type rank struct {
	number, size int
	job          string // the same on all ranks of one launch, and on no other's; fit for a file name
	signalled    bool   // whether the launcher's signals reach the target, whatever its process group
}

// ownRank returns nil unless collect is one of several ranks.
func ownRank() *rank {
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

func newRank(numberVariable, sizeVariable, job string, signalled bool) *rank {
	number, numberErr := strconv.Atoi(os.Getenv(numberVariable))
	size, sizeErr := strconv.Atoi(os.Getenv(sizeVariable))
	if cmp.Or(numberErr, sizeErr) != nil || size < 2 {
		return nil
	}
	digest := sha256.Sum256(fmt.Append(nil, job, size))
	return &rank{number: number, size: size, job: fmt.Sprintf("%x", digest[:8]), signalled: signalled}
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
	for pid := os.Getppid(); pid > 0; pid = parentOf(pid) {
		arguments := strings.Split(processFile(pid, "cmdline"), "\x00")
		if i := slices.Index(arguments, "--control-port"); i >= 0 && i+1 < len(arguments) {
			return arguments[i+1]
		}
	}
	return ""
}
