package shell

import (
	"fmt"
	"slices"
	"strings"
)

// sunCommands are er_print's. Only those missing from the table are ever looked for here.
var sunCommands = strings.Fields(`
	add_exp addpath allocs callers-callees calltree cappend cc cmetric_list cmetrics compare cprepend
	cpu_list cpu_select cpus crmfirst crmlast csingle csort data_layout data_metrics data_objects
	data_single data_sort dcc ddetail deadlocks describe disasm dthresh drop_exp en_desc exp_list
	experiment_list filters fsingle fsummary heap heapstat ifreq indx_metrics indxobj indxobj_define
	indxobj_list ioactivity iocallstack iodetail iostat leaks lsummary lwp_list lwp_select lwps mapfile
	memobj mobj_define mobj_list name object_api object_hide object_list object_select object_show
	objects_default open_exp overview pathmap pcs processes procstats psummary races rdetail sample_detail
	sample_list sample_select samples scc seconds setpath source statistics sthresh tabs rtabs
	thread_list thread_select threads tldata tlmode viewmode`)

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
