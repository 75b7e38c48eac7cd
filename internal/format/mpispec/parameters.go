package mpispec

import "strings"

// parametersOfType lists the names that parameters of each C type go by. Where the large-count
// form of a function has another type, that follows a slash.
var parametersOfType = map[string]string{
	"int": "dest source tag sendtag recvtag root n errorcode required color key split_type ndims nnodes " +
		"indegree outdegree reorder local_leader remote_leader high target assertion lock_type amode whence " +
		"atomic partitions partition last_partition maxprocs fd",
	"int/MPI_Count":                 "count sendcount recvcount target_count",
	"int/MPI_Aint":                  "disp_unit",
	"int */MPI_Count *":             "detached_size",
	"MPI_Aint":                      "size target_disp",
	"MPI_Count":                     "partition_count",
	"MPI_Offset":                    "offset",
	"MPI_Offset *":                  "position",
	"const char *":                  "name port stringtag",
	"char **":                       "arguments commands",
	"const MPI_Info *":              "infos",
	"const MPI_Request *":           "handles",
	"MPI_Errhandler":                "errhandler",
	"MPI_File":                      "file",
	"MPI_File *":                    "file_pointer",
	"MPI_Session":                   "session",
	"MPI_Session *":                 "session_pointer",
	"MPI_Win":                       "win",
	"MPI_Win *":                     "win_pointer",
	"int *":                         "argc provided flag index outcount indices errcodes",
	"const int *":                   "dims periods remain_dims node_index edges sources degrees destinations weights destweights partition_list maxprocs_list",
	"const int */const MPI_Count *": "sendcounts recvcounts",
	"const int */const MPI_Aint *":  "sdispls rdispls",
	"const MPI_Aint *":              "soffsets roffsets",
	"void *":                        "buf recvbuf base",
	"const void *":                  "sendbuf compare",
	"char ***":                      "argv",
	"MPI_Comm":                      "comm peer_comm",
	"MPI_Comm *":                    "newcomm oldcomm",
	"MPI_Datatype":                  "type sendtype recvtype target_type filetype",
	"const MPI_Datatype *":          "sendtypes recvtypes",
	"MPI_Group":                     "group remote_group",
	"MPI_Info":                      "info",
	"MPI_Message *":                 "message",
	"MPI_Op":                        "op",
	"MPI_Request":                   "handle",
	"MPI_Request *":                 "request requests",
	"MPI_Status *":                  "status statuses",
}

var typeOfParameter = func() map[string]string {
	types := map[string]string{}
	for cType, names := range parametersOfType {
		for name := range strings.FieldsSeq(names) {
			types[name] = cType
		}
	}
	return types
}()

func growsWhenLarge(parameter string) bool { return strings.Contains(typeOfParameter[parameter], "/") }

// Declarations returns the function's parameter list in C.
func (f Function) Declarations() string {
	var declarations []string
	for name := range strings.FieldsSeq(f.Parameters) {
		cType, large, grows := strings.Cut(typeOfParameter[name], "/")
		if grows && f.Large {
			cType = large
		}
		declarations = append(declarations, strings.Replace(cType+" "+name, "* ", "*", 1))
	}
	if f.Variadic {
		declarations = append(declarations, "...")
	}
	if len(declarations) == 0 {
		return "void"
	}
	return strings.Join(declarations, ", ")
}

// Arguments returns the C arguments that pass the parameters on.
func (f Function) Arguments() string { return strings.Join(strings.Fields(f.Parameters), ", ") }

// Envelope returns the C arguments that say whom an unfinished call is waiting for: its
// communicator, peer and tag.
func (f Function) Envelope() string {
	first := func(otherwise string, names ...string) string {
		for _, name := range names {
			if f.Has(name) {
				return name
			}
		}
		return otherwise
	}
	tag := first("-1", "recvtag", "tag")
	return first("MPI_COMM_NULL", "comm") + ", " + first("-1", "source", "dest", "root") + ", " + tag
}
