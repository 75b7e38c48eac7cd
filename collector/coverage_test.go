package collector

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/format/mpispec"
)

// leftOut has patterns for the functions that are deliberately not recorded, by reason.
var leftOut = map[string]string{
	"they build or describe local objects": `Type_.* Group_.* Info_.* Op_.* Status_.* Get_(address|count|elements|elements_x)
		Address Aint_.* Test_cancelled Dims_create Register_datarep Grequest_(start|complete)`,
	"they compute or allocate locally": `(Pack|Unpack)(_external)?(_size)? Reduce_local (Alloc|Free)_mem
		Buffer_attach (Comm|Session)_attach_buffer Win_(attach|detach)`,
	"they answer from local state": `Comm_(rank|size|group|compare|test_inter|remote_size|remote_group|get_parent)
		Cart_(coords|get|map|rank|shift) Cartdim_get Graph_(get|map|neighbors|neighbors_count) Graphdims_get
		Dist_graph_neighbors(_count)? Topo_test Win_(get_group|shared_query) (Comm|Win|File|Session)_get_info Session_set_info
		File_get_(amode|atomicity|byte_offset|group|position|type_extent|view) Session_get_(nth_pset|num_psets|pset_info)
		Initialized Finalized Is_thread_main Query_thread Wtime Wtick Abi_.*
		Get_(version|library_version|processor_name|hw_resource_info)`,
	"they keep names, attributes and error handlers": `(Comm|Win)_get_name .*_(attr|keyval|errhandler) Attr_.* Keyval_.*
		Errhandler_.* Error_(class|string) (Add|Remove)_error_.*`,
	"they convert handles":                    `.*_(c2f|f2c|toint|fromint)`,
	"they talk to the launcher, not to ranks": `(Open|Close)_port (Publish|Unpublish|Lookup)_name`,
	"they are the interface for other tools":  `T_.*`,
}

func isLeftOut(name string) bool {
	for _, patterns := range leftOut {
		if regexp.MustCompile(`^MPI_(` + strings.Join(strings.Fields(patterns), "|") + `)(_c)?$`).MatchString(name) {
			return true
		}
	}
	return false
}

func TestEveryFunctionIsRecordedOrLeftOut(t *testing.T) {
	recorded := map[string]bool{}
	for _, f := range mpispec.Functions() {
		recorded[f.Name] = true
	}
	eachCompiler(t, func(t *testing.T, mpicc string) {
		names := declared(t, mpicc)
		if !slices.Contains(names, "PMPI_Send") {
			t.Fatalf("the header's functions were not found: %q", names)
		}
		for _, profiling := range names {
			name, isStandard := profiling[1:], strings.HasPrefix(profiling, "PMPI_")
			if isStandard && recorded[name] == isLeftOut(name) {
				t.Errorf("%s must be either recorded or left out; recorded: %v", name, recorded[name])
			}
		}
	})
}
