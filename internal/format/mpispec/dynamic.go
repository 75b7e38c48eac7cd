package mpispec

// dynamicProcesses has the functions that reach processes which may be outside the world.
func dynamicProcesses() []Function {
	const joined = "comm_discover(*newcomm, \"\");\n"
	const together = joined + "call_comm(thread, comm);\n" + synchronise
	return in(Communicator,
		Function{Name: "Comm_spawn", Parameters: "name arguments maxprocs info root comm newcomm errcodes", Accepted: together},
		Function{Name: "Comm_spawn_multiple", Accepted: together,
			Parameters: "n commands argv maxprocs_list infos root comm newcomm errcodes"},
		Function{Name: "Comm_accept", Parameters: "port info root comm newcomm", Accepted: together},
		Function{Name: "Comm_connect", Parameters: "port info root comm newcomm", Accepted: together},
		Function{Name: "Comm_join", Parameters: "fd newcomm", Accepted: joined},
	)
}

func sessions() []Function {
	const fromGroups = "requests_start(*newcomm);\nthread->comm = comm_discover(*newcomm, stringtag);\n" + synchronise
	return in(Communicator,
		Function{Name: "Session_init", Parameters: "info errhandler session_pointer", Untraced: true, Accepted: "session_started(session_pointer);"},
		Function{Name: "Session_finalize", Parameters: "session_pointer", Untraced: true,
			Before:   "if (session_pointer) world_close(session_pointer);",
			Accepted: "if (session_ends_world()) {\nthread->comm = world;\n" + synchronise + "\n}\nmpi_ended(&thread);"},
		Function{Name: "Comm_create_from_group", Parameters: "group stringtag info errhandler newcomm", Accepted: fromGroups + "\nsession_connected(thread->comm);"},
		Function{Name: "Intercomm_create_from_groups", Accepted: fromGroups,
			Parameters: "group local_leader remote_group remote_leader stringtag info errhandler newcomm"},
	)
}
