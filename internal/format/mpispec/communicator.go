package mpispec

// Making a communicator is a collective in which every member needs the others.
const (
	synchronise = "note_collective(thread, BLOCKING, WIRE_PATTERN_ALL_TO_ALL, NO_ROOT, 0, NULL);"
	derive      = "comm_derive(call_comm(thread, comm), *newcomm);\n" + synchronise
	duplicate   = "comm_duplicate(call_comm(thread, comm), *newcomm);\n"
	// The members of these share no parent, so it is the new communicator that they meet on.
	discover = "thread->comm = comm_discover(*newcomm, \"\");\n" + synchronise
)

func communicators() []Function {
	const startDuplicate = duplicate + "note_collective(thread, IMMEDIATE, WIRE_PATTERN_ALL_TO_ALL, NO_ROOT, 0, request);"
	const keepComm = "MPI_Comm freed = oldcomm ? *oldcomm : MPI_COMM_NULL;\npvars_forget(freed);"
	const forget = "comm_forget(freed, thread->call_start);"
	return in(Communicator,
		Function{Name: "Comm_dup", Parameters: "comm newcomm", Accepted: duplicate + synchronise},
		Function{Name: "Comm_dup_with_info", Parameters: "comm info newcomm", Accepted: duplicate + synchronise},
		Function{Name: "Comm_idup", Parameters: "comm newcomm request", Accepted: startDuplicate},
		Function{Name: "Comm_idup_with_info", Parameters: "comm info newcomm request", Accepted: startDuplicate},
		Function{Name: "Comm_split", Parameters: "comm color key newcomm", Accepted: derive},
		Function{Name: "Comm_split_type", Parameters: "comm split_type key info newcomm", Accepted: derive},
		Function{Name: "Comm_create", Parameters: "comm group newcomm", Accepted: derive},
		Function{Name: "Comm_create_group", Parameters: "comm group tag newcomm", Accepted: discover},
		Function{Name: "Intercomm_create", Parameters: "comm local_leader peer_comm remote_leader tag newcomm", Accepted: discover},
		Function{Name: "Intercomm_merge", Parameters: "comm high newcomm", Accepted: derive},
		Function{Name: "Cart_create", Parameters: "comm ndims dims periods reorder newcomm", Accepted: derive},
		Function{Name: "Cart_sub", Parameters: "comm remain_dims newcomm", Accepted: derive},
		Function{Name: "Graph_create", Parameters: "comm nnodes node_index edges reorder newcomm", Accepted: derive},
		Function{Name: "Dist_graph_create", Accepted: derive,
			Parameters: "comm n sources degrees destinations weights info reorder newcomm"},
		Function{Name: "Dist_graph_create_adjacent", Accepted: derive,
			Parameters: "comm indegree sources weights outdegree destinations destweights info reorder newcomm"},
		Function{Name: "Comm_set_info", Parameters: "comm info"},
		Function{Name: "Comm_set_name", Parameters: "comm name", Uncounted: true, Accepted: "comm_name(comm, name);"},
		Function{Name: "Comm_free", Parameters: "oldcomm", Always: keepComm, Accepted: forget},
		Function{Name: "Comm_disconnect", Parameters: "oldcomm", Always: keepComm, Accepted: forget},
	)
}

func lifetime() []Function {
	return in(Lifetime,
		Function{Name: "Init", Parameters: "argc argv", Untraced: true,
			Before: "pvars_prepare(MPI_THREAD_SINGLE);", Accepted: "mpi_started();"},
		Function{Name: "Init_thread", Parameters: "argc argv required provided", Untraced: true,
			Before: "pvars_prepare(required);", Accepted: "mpi_started();"},
		Function{Name: "Finalize", Untraced: true, Before: "pvars_stop(thread);\ninner_pml_stop();",
			// Closed only afterwards, since the attributes' callbacks may make communicators.
			Accepted: "thread->comm = world;\n" + synchronise + "\nworld_close(NULL);\nmpi_ended(&thread);"},
		Function{Name: "Pcontrol", Parameters: "n", Variadic: true, Untraced: true, Before: "mpi_control(thread, n);"},
		Function{Name: "Abort", Parameters: "comm errorcode", Untraced: true, Before: `mpi_aborting(thread, CALLER("MPI_Abort"));`},
	)
}
