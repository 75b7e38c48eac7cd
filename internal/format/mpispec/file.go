package mpispec

import "strings"

// fileAccesses gives every form of reading and writing. Like a send, a write counts when it starts;
// like a receive, a read counts when it completes, since only then is its size known.
func fileAccesses() []Function {
	const written = "note_transfer(thread, TRANSFER_WRITE, bytes_of(count, type));"
	var functions []Function
	for _, form := range []string{"", "_at", "_all", "_at_all", "_shared", "_ordered"} {
		place := "file"
		if strings.HasPrefix(form, "_at") {
			place = "file offset"
		}
		read, write := place+" buf count type", place+" sendbuf count type"
		functions = append(functions,
			Function{Name: "File_write" + form, Parameters: write + " status", Accepted: written},
			Function{Name: "File_read" + form, Parameters: read + " status", Before: ensureStatus,
				Accepted: "note_read(thread, bytes_of(count, type), status);"})
		if form != "_ordered" {
			functions = append(functions,
				Function{Name: "File_iwrite" + form, Parameters: write + " request", Accepted: written},
				Function{Name: "File_iread" + form, Parameters: read + " request",
					Accepted: "follow_read(thread, bytes_of(count, type), *request);"})
		}
		if form == "_ordered" || strings.HasSuffix(form, "_all") {
			functions = append(functions,
				Function{Name: "File_write" + form + "_begin", Parameters: write, Accepted: written},
				Function{Name: "File_write" + form + "_end", Parameters: "file sendbuf status"},
				Function{Name: "File_read" + form + "_begin", Parameters: read,
					Accepted: "begin_split_read(thread, bytes_of(count, type), file);"},
				Function{Name: "File_read" + form + "_end", Parameters: "file buf status", Before: ensureStatus,
					Accepted: "end_split_read(thread, file, status);"})
		}
	}
	return withLarge(functions...)
}

// files has every function in which the I/O layer may send messages of its own, which are hidden
// only while a recorded call is in progress.
func files() []Function {
	return in(File, append(fileAccesses(),
		Function{Name: "File_open", Parameters: "comm name amode info file_pointer", Accepted: meet},
		Function{Name: "File_close", Parameters: "file_pointer"},
		Function{Name: "File_delete", Parameters: "name info"},
		Function{Name: "File_set_size", Parameters: "file offset"},
		Function{Name: "File_preallocate", Parameters: "file offset"},
		Function{Name: "File_get_size", Parameters: "file position"},
		Function{Name: "File_set_info", Parameters: "file info"},
		Function{Name: "File_set_view", Parameters: "file offset type filetype name info"},
		Function{Name: "File_set_atomicity", Parameters: "file atomic"},
		Function{Name: "File_sync", Parameters: "file"},
		Function{Name: "File_seek", Parameters: "file offset whence"},
		Function{Name: "File_seek_shared", Parameters: "file offset whence"},
		Function{Name: "File_get_position_shared", Parameters: "file position"},
	)...)
}
