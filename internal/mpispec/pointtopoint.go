package mpispec

const ensureStatus = "MPI_Status ours;\nif (status == MPI_STATUS_IGNORE) status = &ours;"

func pointToPoint() []Function {
	var functions []Function
	for _, name := range []string{"Send", "Bsend", "Ssend", "Rsend"} {
		const parameters = "sendbuf count type dest tag comm"
		functions = append(functions,
			Function{Name: name, Parameters: parameters,
				Accepted: "note_send(thread, BLOCKING, count, type, dest, tag, comm, NULL);"},
			Function{Name: immediate(name), Parameters: parameters + " request",
				Accepted: "note_send(thread, IMMEDIATE, count, type, dest, tag, comm, request);"},
			Function{Name: name + "_init", Parameters: parameters + " request",
				Accepted: "note_send(thread, PERSISTENT, count, type, dest, tag, comm, request);"},
		)
	}
	const keepMessage = "MPI_Message taken = message ? *message : MPI_MESSAGE_NULL;"
	const receiveHalf = "\nnote_receive(thread, error, source, recvtag, comm, status);"
	functions = append(functions,
		Function{Name: "Recv", Parameters: "buf count type source tag comm status", Before: ensureStatus,
			After: "note_receive(thread, error, source, tag, comm, status);"},
		Function{Name: "Irecv", Parameters: "buf count type source tag comm request",
			Accepted: "note_post(thread, IMMEDIATE, source, tag, comm, *request);"},
		Function{Name: "Recv_init", Parameters: "buf count type source tag comm request",
			Accepted: "note_post(thread, PERSISTENT, source, tag, comm, *request);"},
		Function{Name: "Mrecv", Parameters: "buf count type message status", Before: ensureStatus + "\n" + keepMessage,
			After: "if (took_place(error)) note_completed(thread, (uintptr_t)taken, status, error);"},
		Function{Name: "Imrecv", Parameters: "buf count type message request", Before: keepMessage,
			Accepted: "request_rename(thread, (uintptr_t)taken, (uintptr_t)*request);"},
		Function{Name: "Sendrecv", Before: ensureStatus,
			Parameters: "sendbuf sendcount sendtype dest sendtag recvbuf recvcount recvtype source recvtag comm status",
			After:      "if (took_place(error)) note_send(thread, BLOCKING, sendcount, sendtype, dest, sendtag, comm, NULL);" + receiveHalf},
		Function{Name: "Sendrecv_replace", Before: ensureStatus,
			Parameters: "buf count type dest sendtag source recvtag comm status",
			After:      "if (took_place(error)) note_send(thread, BLOCKING, count, type, dest, sendtag, comm, NULL);" + receiveHalf},
		Function{Name: "Start", Parameters: "request", Before: "const MPI_Request *before = keep_handles(thread, 1, request);",
			Accepted: "note_starts(thread, 1, before, request);"},
		Function{Name: "Startall", Parameters: "n requests", Before: "const MPI_Request *before = keep_handles(thread, n, requests);",
			Accepted: "note_starts(thread, n, before, requests);"},
	)
	return in(PointToPoint, withLarge(functions...)...)
}

func probes() []Function {
	return in(Probe,
		Function{Name: "Probe", Parameters: "source tag comm status", Before: ensureStatus,
			Accepted: "note_probe(thread, source, comm, status, NULL);"},
		Function{Name: "Iprobe", Parameters: "source tag comm flag status", Before: ensureStatus, Poll: true,
			Accepted: "if (*flag) note_probe(thread, source, comm, status, NULL);"},
		Function{Name: "Mprobe", Parameters: "source tag comm message status", Before: ensureStatus,
			Accepted: "note_probe(thread, source, comm, status, message);"},
		Function{Name: "Improbe", Parameters: "source tag comm flag message status", Before: ensureStatus, Poll: true,
			Accepted: "if (*flag) note_probe(thread, source, comm, status, message);"},
	)
}
