package mpispec

import (
	"fmt"
	"strings"
)

// meet records the making of a window or file as a collective on its communicator.
const meet = "call_comm(thread, comm);\n" + synchronise

// access is the statement that records the bytes of a one-sided call in one direction.
func access(direction, count, datatype string) string {
	return fmt.Sprintf("if (target != MPI_PROC_NULL) note_transfer(thread, %s, bytes_of(%s, %s));\n", direction, count, datatype)
}

func oneSided() []Function {
	const target = " target target_disp target_count target_type"
	put := access("TRANSFER_PUT", "count", "type")
	// A get moves what the target gives, which the origin's buffer may exceed.
	get := access("TRANSFER_GET", "target_count", "target_type")
	fetchOne := access("TRANSFER_GET", "1", "type")
	var functions []Function
	for _, f := range []Function{
		{Name: "Put", Parameters: "sendbuf count type" + target + " win", Accepted: put},
		{Name: "Get", Parameters: "buf count type" + target + " win", Accepted: get},
		{Name: "Accumulate", Parameters: "sendbuf count type" + target + " op win", Accepted: put},
		{Name: "Get_accumulate", Parameters: "sendbuf count type recvbuf recvcount recvtype" + target + " op win",
			Accepted: access("TRANSFER_PUT", "op == MPI_NO_OP ? 0 : count", "type") + get},
	} {
		functions = append(functions, f,
			Function{Name: "R" + strings.ToLower(f.Name), Parameters: f.Parameters + " request", Accepted: f.Accepted})
	}
	return in(OneSided, withLarge(append(functions,
		Function{Name: "Fetch_and_op", Parameters: "sendbuf recvbuf type target target_disp op win",
			Accepted: access("TRANSFER_PUT", "op != MPI_NO_OP", "type") + fetchOne},
		Function{Name: "Compare_and_swap", Parameters: "sendbuf compare recvbuf type target target_disp win",
			Accepted: access("TRANSFER_PUT", "1", "type") + fetchOne},
		Function{Name: "Win_create", Parameters: "base size disp_unit info comm win_pointer", Accepted: meet},
		Function{Name: "Win_allocate", Parameters: "size disp_unit info comm base win_pointer", Accepted: meet},
		Function{Name: "Win_allocate_shared", Parameters: "size disp_unit info comm base win_pointer", Accepted: meet},
		Function{Name: "Win_create_dynamic", Parameters: "info comm win_pointer", Accepted: meet},
		Function{Name: "Win_free", Parameters: "win_pointer"},
		Function{Name: "Win_set_info", Parameters: "win info"},
		Function{Name: "Win_fence", Parameters: "assertion win"},
		Function{Name: "Win_start", Parameters: "group assertion win"},
		Function{Name: "Win_complete", Parameters: "win"},
		Function{Name: "Win_post", Parameters: "group assertion win"},
		Function{Name: "Win_wait", Parameters: "win"},
		Function{Name: "Win_test", Parameters: "win flag", Poll: true},
		Function{Name: "Win_lock", Parameters: "lock_type target assertion win"},
		Function{Name: "Win_unlock", Parameters: "target win"},
		Function{Name: "Win_lock_all", Parameters: "assertion win"},
		Function{Name: "Win_unlock_all", Parameters: "win"},
		Function{Name: "Win_flush", Parameters: "target win"},
		Function{Name: "Win_flush_local", Parameters: "target win"},
		Function{Name: "Win_flush_all", Parameters: "win"},
		Function{Name: "Win_flush_local_all", Parameters: "win"},
		Function{Name: "Win_sync", Parameters: "win", Poll: true},
	)...)...)
}
