package shell

import (
	"fmt"
	"slices"
	"strings"
)

// sunCommands are those of er_print that Waitall lacks.
var sunCommands = strings.Fields(`
	allocs cc cmetric_list cmetrics cpu_list cpu_select cpus csort data_layout data_metrics data_objects
	data_single data_sort dcc ddetail deadlocks en_desc heap heapstat ifreq indx_metrics indxobj
	indxobj_define indxobj_list ioactivity iocallstack iodetail iostat leaks lsummary lwp_list lwp_select
	lwps mapfile memobj mobj_define mobj_list object_select processes procstats psummary races rdetail
	sample_detail sample_list sample_select samples scc seconds tabs rtabs tldata tlmode`)

var sunClockMetrics = []string{"user", "system", "total", "wall", "lock", "wait", "owait", "text", "data"}

// refuseSunCommand explains a name that Sun's tool knows, and returns nil for any other.
func refuseSunCommand(name string) error {
	if name == "dmetrics" || name == "dsort" {
		return fmt.Errorf("%s belongs in %s; here, use %s", name, defaultsName, name[1:])
	}
	if slices.Contains(sunCommands, name) {
		return fmt.Errorf("%s is a command of Sun's er_print that Waitall does not have", name)
	}
	return nil
}
