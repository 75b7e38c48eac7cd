package sim

import (
	"fmt"
	"strings"
)

// Unreceived describes the messages that no receive has taken, or returns "" if there are none.
func (j *Job) Unreceived() string {
	const maxShown = 4
	var text strings.Builder
	count := 0
	for _, box := range j.mailboxes {
		for q := box.arrivals.first; q != nil; q = q.links[byArrival].next {
			if count++; count <= maxShown {
				fmt.Fprintf(&text, "\n  %d bytes from rank %d to rank %d with tag %d%s",
					q.bytes, q.comm.owner.id, q.comm.worldRank(q.peer), q.tag, q.comm.qualifier())
			}
		}
	}
	if count == 0 {
		return ""
	}
	if count > maxShown {
		fmt.Fprintf(&text, "\n  and %d more", count-maxShown)
	}
	return "sent but never received:" + text.String()
}
