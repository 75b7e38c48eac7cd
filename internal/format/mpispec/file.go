package mpispec

import "strings"

// Errors on files return by default, and may strike some ranks only. So a collective counts whatever it returned.

// fileAccesses gives every form of reading and writing. Like a send, a write counts when it starts;
// like a receive, a read counts when it completes, since only then is its size known.
func fileAccesses() []Function {
	const written = "note_written(thread, shared_id(shared), " + whole + ");\n"
	const begin, end = "file_begin_split(thread, shared, error);", "file_end_split(thread, shared, status, error);"
	follow := func(asked string) string {
		return "follow_file_request(thread, shared_id(shared), " + asked + ", *request);"
	}
	var functions []Function
	for _, form := range []string{"", "_at", "_all", "_at_all", "_shared", "_ordered"} {
		place := "file"
		if strings.HasPrefix(form, "_at") {
			place = "file offset"
		}
		read, write := place+" buf count type", place+" sendbuf count type"
		var blocking, started string
		if form == "_ordered" || strings.HasSuffix(form, "_all") {
			blocking, started = meetShared, "shared_meet(thread, shared, error == MPI_SUCCESS ? request : NULL);"
			functions = append(functions,
				Function{Name: "File_write" + form + "_begin", Parameters: write, Accepted: written, After: begin},
				Function{Name: "File_write" + form + "_end", Parameters: "file sendbuf status", After: end},
				Function{Name: "File_read" + form + "_begin", Parameters: read, Accepted: "if (shared) shared->asked = " + whole + ";", After: begin},
				Function{Name: "File_read" + form + "_end", Parameters: "file buf status", Before: ensureStatus, After: end})
		}
		functions = append(functions,
			Function{Name: "File_write" + form, Parameters: write + " status", Accepted: written, After: blocking},
			Function{Name: "File_read" + form, Parameters: read + " status", Before: ensureStatus,
				Accepted: "note_read(thread, shared_id(shared), " + whole + ", status);", After: blocking})
		if form != "_ordered" {
			functions = append(functions,
				Function{Name: "File_iwrite" + form, Parameters: write + " request", Accepted: written + follow("0"), After: started},
				Function{Name: "File_iread" + form, Parameters: read + " request", Accepted: follow(whole), After: started})
		}
	}
	return withLarge(functions...)
}

// files has every function in which the I/O layer may send messages of its own, which are hidden
// only while a recorded call is in progress.
func files() []Function {
	onOpenFile := append(fileAccesses(),
		Function{Name: "File_close", Parameters: "file_pointer", After: meetShared + "if (error == MPI_SUCCESS) shared_forget(thread, &files, shared);"},
		Function{Name: "File_set_size", Parameters: "file offset", After: meetShared},
		Function{Name: "File_preallocate", Parameters: "file offset", After: meetShared},
		Function{Name: "File_get_size", Parameters: "file position"},
		Function{Name: "File_set_info", Parameters: "file info", After: meetShared},
		Function{Name: "File_set_view", Parameters: "file offset type filetype name info", After: meetShared},
		Function{Name: "File_set_atomicity", Parameters: "file atomic", After: meetShared},
		Function{Name: "File_sync", Parameters: "file", After: meetShared},
		Function{Name: "File_seek", Parameters: "file offset whence"},
		Function{Name: "File_seek_shared", Parameters: "file offset whence", After: meetShared},
		Function{Name: "File_get_position_shared", Parameters: "file position"},
	)
	for i := range onOpenFile {
		onOpenFile[i].Returned = "note_file_use(thread, shared_id(shared));"
	}
	return in(File, append(finding("files", "file", onOpenFile),
		Function{Name: "File_open", Parameters: "comm name amode info file_pointer", Accepted: meet + "\nfile_define(thread, *file_pointer, name);"},
		Function{Name: "File_delete", Parameters: "name info"},
	)...)
}
