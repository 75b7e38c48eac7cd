package mpispec

import "fmt"

const ensureStatus = "MPI_Status ours;\nif (status == MPI_STATUS_IGNORE) status = &ours;"

func pointToPoint() []Function {
	var functions []Function
	for _, name := range []string{"Send", "Bsend", "Ssend", "Rsend"} {
		const parameters = "sendbuf count type dest tag comm"
		persistent := "note_send(thread, PERSISTENT, count, type, dest, tag, comm, request);"
		if name == "Bsend" {
			persistent = "note_buffered_init(thread, count, type, dest, tag, comm, *request);"
		}
		functions = append(functions,
			Function{Name: name, Parameters: parameters,
				Accepted: "note_send(thread, BLOCKING, count, type, dest, tag, comm, NULL);"},
			Function{Name: immediate(name), Parameters: parameters + " request",
				Accepted: "note_send(thread, IMMEDIATE, count, type, dest, tag, comm, request);"},
			Function{Name: name + "_init", Parameters: parameters + " request", Accepted: persistent},
		)
	}
	const keepMessage = "MPI_Message taken = message ? *message : MPI_MESSAGE_NULL;"
	const exchange = "note_exchange(thread, (struct half){%s, dest, sendtag}, (struct half){%s, source, recvtag}, comm, *request);"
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
		Function{Name: "Isendrecv",
			Parameters: "sendbuf sendcount sendtype dest sendtag recvbuf recvcount recvtype source recvtag comm request",
			Accepted:   fmt.Sprintf(exchange, "sendcount, sendtype", "recvcount, recvtype")},
		Function{Name: "Isendrecv_replace", Parameters: "buf count type dest sendtag source recvtag comm request",
			Accepted: fmt.Sprintf(exchange, "count, type", "count, type")},
		Function{Name: "Start", Parameters: "request", Before: "const MPI_Request *before = keep_handles(thread, 1, request);",
			Accepted: "note_starts(thread, 1, before, request);"},
		Function{Name: "Startall", Parameters: "n requests", Before: "const MPI_Request *before = keep_handles(thread, n, requests);",
			Accepted: "note_starts(thread, n, before, requests);"},
	)
	return in(PointToPoint, withLarge(functions...)...)
}

// partitioned transfers are persistent requests: each start is one message of all the partitions.
func partitioned() []Function {
	const note = "note_partitioned_init(thread, %s, bytes_of(partitions * partition_count, type), %s, tag, comm, *request);"
	const find, ready = "struct request send = copy_partitioned(handle);", "note_ready(thread, &send);"
	return in(PointToPoint,
		Function{Name: "Psend_init", Parameters: "sendbuf partitions partition_count type dest tag comm info request",
			ConstVaries: true, Accepted: fmt.Sprintf(note, "WIRE_START_SEND", "dest")},
		Function{Name: "Precv_init", Parameters: "buf partitions partition_count type source tag comm info request",
			Accepted: fmt.Sprintf(note, "WIRE_POST", "source")},
		Function{Name: "Pready", Parameters: "partition handle", Before: find, Accepted: ready},
		Function{Name: "Pready_range", Parameters: "partition last_partition handle", Before: find, Accepted: ready},
		Function{Name: "Pready_list", Parameters: "n partition_list handle", ConstVaries: true, Before: find, Accepted: ready},
		Function{Name: "Parrived", Parameters: "handle partition flag", Poll: true},
	)
}

// buffers has the functions that wait for buffered sends to leave.
func buffers() []Function {
	return in(PointToPoint, withLarge(
		Function{Name: "Buffer_detach", Parameters: "buf detached_size"},
		Function{Name: "Buffer_flush"},
		Function{Name: "Buffer_iflush", Parameters: "request"},
		Function{Name: "Comm_detach_buffer", Parameters: "comm buf detached_size"},
		Function{Name: "Comm_flush_buffer", Parameters: "comm"},
		Function{Name: "Comm_iflush_buffer", Parameters: "comm request"},
		Function{Name: "Session_detach_buffer", Parameters: "session buf detached_size"},
		Function{Name: "Session_flush_buffer", Parameters: "session"},
		Function{Name: "Session_iflush_buffer", Parameters: "session request"},
	)...)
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
