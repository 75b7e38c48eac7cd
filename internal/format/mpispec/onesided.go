package mpispec

import (
	"fmt"
	"strings"
)

// meet records the making of a window or file as a collective on its communicator.
const meet = "call_comm(thread, comm);\n" + synchronise

// meetShared records a collective call on a window or file, which the statements know as `shared`.
const meetShared = "shared_meet(thread, shared, NULL);\n"

// access is the statement that records the bytes that a one-sided call puts and gets.
func access(put, got string) string {
	return fmt.Sprintf("if (target != MPI_PROC_NULL) window_access(thread, shared, target, %s, %s);", put, got)
}

// finding has those functions whose statements need the window or file look it up, in a table of the collector's.
// A call that frees it takes a pointer to the handle, and clears that.
func finding(table, handle string, functions []Function) []Function {
	for i, f := range functions {
		if !strings.Contains(f.Returned+f.Accepted+f.After, "shared") {
			continue
		}
		if pointer := handle + "_pointer"; f.Has(pointer) {
			functions[i].Before += fmt.Sprintf("uintptr_t %s = %s ? (uintptr_t)*%[2]s : 0;", handle, pointer)
		}
		functions[i].Returned = fmt.Sprintf("struct shared *shared = shared_find(thread, &%s, (uintptr_t)%s);\n", table, handle) + f.Returned
	}
	return functions
}

func oneSided() []Function {
	const target = " target target_disp target_count target_type"
	// A get moves what the target gives, which the origin's buffer may exceed.
	const fetched, one = "bytes_of(target_count, target_type)", "bytes_of(1, type)"
	const create = meet + "\nwindow_define(thread, *win_pointer);"
	put, get := access(whole, "0"), access("0", fetched)
	var functions []Function
	for _, f := range []Function{
		{Name: "Put", Parameters: "sendbuf count type" + target + " win", Accepted: put},
		{Name: "Get", Parameters: "buf count type" + target + " win", Accepted: get},
		{Name: "Accumulate", Parameters: "sendbuf count type" + target + " op win", Accepted: put},
		{Name: "Get_accumulate", Parameters: "sendbuf count type recvbuf recvcount recvtype" + target + " op win",
			Accepted: access("op == MPI_NO_OP ? 0 : "+whole, fetched)},
	} {
		functions = append(functions, f,
			Function{Name: "R" + strings.ToLower(f.Name), Parameters: f.Parameters + " request", Accepted: f.Accepted})
	}
	return in(OneSided, finding("windows", "win", withLarge(append(functions,
		Function{Name: "Fetch_and_op", Parameters: "sendbuf recvbuf type target target_disp op win",
			Accepted: access("op == MPI_NO_OP ? 0 : "+one, one)},
		Function{Name: "Compare_and_swap", Parameters: "sendbuf compare recvbuf type target target_disp win",
			Accepted: access(one, one)},
		Function{Name: "Win_create", Parameters: "base size disp_unit info comm win_pointer", Accepted: create},
		Function{Name: "Win_allocate", Parameters: "size disp_unit info comm base win_pointer", Accepted: create},
		Function{Name: "Win_allocate_shared", Parameters: "size disp_unit info comm base win_pointer", Accepted: create},
		Function{Name: "Win_create_dynamic", Parameters: "info comm win_pointer", Accepted: create},
		Function{Name: "Win_free", Parameters: "win_pointer", Accepted: meetShared + "shared_forget(thread, &windows, shared);"},
		Function{Name: "Win_set_info", Parameters: "win info", Accepted: meetShared},
		Function{Name: "Win_set_name", Parameters: "win name", Uncounted: true, Accepted: "window_name(win, name);"},
		Function{Name: "Win_fence", Parameters: "assertion win", Accepted: meetShared},
		Function{Name: "Win_start", Parameters: "group assertion win", Accepted: "window_start(thread, shared, group);"},
		Function{Name: "Win_complete", Parameters: "win", Accepted: "window_complete(thread, shared);"},
		Function{Name: "Win_post", Parameters: "group assertion win", Accepted: "window_post(thread, shared, group);"},
		Function{Name: "Win_wait", Parameters: "win", Accepted: "window_wait(thread, shared);"},
		Function{Name: "Win_test", Parameters: "win flag", Poll: true, Accepted: "if (*flag) window_wait(thread, shared);"},
		Function{Name: "Win_lock", Parameters: "lock_type target assertion win"},
		Function{Name: "Win_unlock", Parameters: "target win"},
		Function{Name: "Win_lock_all", Parameters: "assertion win"},
		Function{Name: "Win_unlock_all", Parameters: "win"},
		Function{Name: "Win_flush", Parameters: "target win"},
		Function{Name: "Win_flush_local", Parameters: "target win"},
		Function{Name: "Win_flush_all", Parameters: "win"},
		Function{Name: "Win_flush_local_all", Parameters: "win"},
		Function{Name: "Win_sync", Parameters: "win", Poll: true},
	)...))...)
}
