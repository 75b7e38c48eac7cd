package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/handoff"
)

// forwarding makes launchers hand variables to ranks on other hosts. It prefers settings in the
// environment, which also reach a launcher that a script calls. MPICH's hands over all unasked.
type forwarding struct {
	names    []string // of the variables to hand over
	command  []string
	settings []string
}

func newForwarding(command, variables []string) *forwarding {
	f := &forwarding{command: slices.Clone(command)}
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		f.names = append(f.names, name)
	}
	return f
}

func (f *forwarding) set(name, value string) { f.settings = append(f.settings, name+"="+value) }

// throughSlurm widens an export list that would leave our variables out. By default srun exports all.
func (f *forwarding) throughSlurm() {
	for _, name := range []string{"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"} {
		if list := os.Getenv(name); list != "" {
			f.set(name, f.slurmExports(list))
		}
	}
	if filepath.Base(f.command[0]) != "srun" {
		return
	}
	for i, word := range f.command {
		if list, joined := strings.CutPrefix(word, "--export="); joined {
			f.command[i] = "--export=" + f.slurmExports(list)
			return
		} else if word == "--export" && i+1 < len(f.command) {
			f.command[i+1] = f.slurmExports(f.command[i+1])
			return
		} else if _, err := findRankProgram(word); i > 0 && err == nil {
			return // the rest is the program's
		}
	}
}

func (f *forwarding) slurmExports(list string) string {
	ours := strings.Join(f.names, ",")
	switch {
	case slices.Contains(strings.Split(strings.ToUpper(list), ","), "ALL"):
		return list
	case strings.EqualFold(list, "NONE"):
		return ours
	}
	return list + "," + ours
}

func (f *forwarding) throughOpenMPI5() {
	const harvested = "PMIX_MCA_pmdl_ompi_include_envars"
	f.set(harvested, cmp.Or(os.Getenv(harvested), "OMPI_*")+","+strings.Join(f.names, ","))
}

// throughOpenMPI4 leaves the work to the preload in mpirun itself; see collector/preload/launcher_exports.c.
func (f *forwarding) throughOpenMPI4() { f.set(handoff.ExportsVariable, strings.Join(f.names, ",")) }
