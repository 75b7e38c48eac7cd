package mpispec

import (
	"fmt"
	"strings"
)

// completing describes a function of the Wait and Test families. It is recorded by a C function
// that takes the completion and further arguments.
func completing(name, parameters, note, arguments string) Function {
	f := Function{Name: name, Parameters: parameters, Poll: strings.HasPrefix(name, "Test")}
	count, requests, statuses := "1", "request", "status"
	if f.Has("requests") {
		count, requests = "n", "requests"
	}
	f.Before = ensureStatus
	if f.Has("statuses") {
		statuses, f.Before = "statuses", "statuses = ensure_statuses(thread, n, statuses);"
	}
	f.Before += fmt.Sprintf("\nconst MPI_Request *before = keep_handles(thread, %s, %s);", count, requests)
	completion := fmt.Sprintf("&(struct completion){error, %s, before, %s, %s}", count, requests, statuses)
	layout := "false, NULL, NULL"
	if f.Has("indices") {
		layout = "true, outcount, indices"
	} else if f.Has("statuses") {
		layout = "true, NULL, NULL"
	}
	f.After = fmt.Sprintf("%s(thread, %s, %s);\nif (any_followed()) finish_followed(thread, %[2]s, %[4]s);",
		note, completion, arguments, layout)
	return f
}

func completions() []Function {
	return in(Completion,
		completing("Wait", "request status", "note_one", "NULL, NULL"),
		completing("Test", "request flag status", "note_one", "flag, NULL"),
		completing("Waitany", "n requests index status", "note_one", "NULL, index"),
		completing("Testany", "n requests index flag status", "note_one", "flag, index"),
		completing("Waitall", "n requests statuses", "note_all", "NULL"),
		completing("Testall", "n requests flag statuses", "note_all", "flag"),
		completing("Waitsome", "n requests outcount indices statuses", "note_some", "outcount, indices"),
		completing("Testsome", "n requests outcount indices statuses", "note_some", "outcount, indices"),
		Function{Name: "Request_get_status", Parameters: "handle flag status", Poll: true},
		Function{Name: "Request_get_status_any", Parameters: "n handles index flag status", Poll: true, ConstVaries: true},
		Function{Name: "Request_get_status_all", Parameters: "n handles flag statuses", Poll: true, ConstVaries: true},
		Function{Name: "Request_get_status_some", Parameters: "n handles outcount indices statuses", Poll: true, ConstVaries: true},
		Function{Name: "Cancel", Parameters: "request", Before: "note_cancelling(request);"},
		Function{Name: "Request_free", Parameters: "request", Before: "MPI_Request freed = request ? *request : MPI_REQUEST_NULL;",
			Accepted: "note_freed(thread, (uintptr_t)freed);\nif (any_followed()) drop_followed(thread, freed);"},
	)
}
