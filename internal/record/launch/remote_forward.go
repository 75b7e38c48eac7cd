package launch

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/record/handoff"
)

// forwarding makes launchers hand variables to ranks on other hosts. It prefers settings in the
// environment, which also reach a launcher that a script calls. MPICH's hands over all unasked.
type forwarding struct {
	names    []string // of the variables to hand over
	preload  string   // the collector's entry in LD_PRELOAD
	command  []string
	settings []string
	// listsPreload is set if the command is srun, and each of its export lists sets LD_PRELOAD.
	listsPreload bool
}

func newForwarding(command, variables []string) *forwarding {
	f := &forwarding{command: slices.Clone(command), preload: ourPreload(variables)}
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		f.names = append(f.names, name)
	}
	return f
}

func (f *forwarding) set(name, value string) { f.settings = append(f.settings, name+"="+value) }

func (f *forwarding) throughOpenMPI5() {
	const harvested = "PMIX_MCA_pmdl_ompi_include_envars"
	f.set(harvested, cmp.Or(os.Getenv(harvested), "OMPI_*")+","+strings.Join(f.names, ","))
}

// throughOpenMPI4 leaves the work to the preload in mpirun itself; see collector/preload/launcher_exports.c.
func (f *forwarding) throughOpenMPI4() { f.set(handoff.ExportsVariable, strings.Join(f.names, ",")) }
