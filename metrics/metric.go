// Package metrics says what each metric is, parses the specifications by which users choose
// them, and holds their values. Values are exact integers: counts, bytes or nanoseconds.
package metrics

import (
	"fmt"
	"slices"
	"strings"
)

// Metric is one quantity that an experiment can be asked for. Store its keyword, not its number.
type Metric uint8

// The metrics, in the order in which they are listed.
const (
	TotalCPU Metric = iota
	MPITime
	MPISend
	MPIReceive
	MPIBytesSent
	MPIBytesReceived
	MPICalls
	MPIOther
	MPIBytesPut
	MPIBytesGet
	MPIBytesWritten
	MPIBytesRead
	MPICollSend
	MPICollReceive
	MPICollBytesSent
	MPICollBytesReceived
	MPILateSender
	MPILateReceiver
	MPICollWait
	MPIWait
	MPIWork
	MPIDelay
	CritPath
	Sleep
	WaitCPU
	Total
	OMPWork
	OMPWait
	OMPDelay
	MPIPayload
	count
)

// Unit is what the values of a metric count.
type Unit string

// The units. A value in Seconds is held as nanoseconds.
const (
	Seconds  Unit = "seconds"
	Messages Unit = "messages"
	Bytes    Unit = "bytes"
	Calls    Unit = "calls"
)

var definitions = [count]struct {
	keyword string
	aliases []string
	unit    Unit
	title   string
	meaning string
}{
	TotalCPU: {"totalcpu", nil, Seconds, "CPU Time",
		"CPU time, from clock samples"},
	MPITime: {"mpitime", nil, Seconds, "MPI Time",
		"Elapsed time inside MPI calls"},
	MPISend: {"mpisend", nil, Messages, "Messages Sent",
		"Point-to-point messages started, not calls: one MPI_Startall of N sends counts N"},
	MPIReceive: {"mpireceive", nil, Messages, "Messages Received",
		"Point-to-point messages completed, not calls: one MPI_Waitall of N receives counts N"},
	MPIBytesSent: {"mpibytessent", nil, Bytes, "Bytes Sent",
		"Bytes in the messages sent"},
	MPIBytesReceived: {"mpibytesrecv", []string{"mpibytesrcvd"}, Bytes, "Bytes Received",
		"Bytes that arrived, whatever the size of the buffer"},
	MPICalls: {"mpicalls", nil, Calls, "MPI Calls",
		"Calls of recorded MPI functions"},
	MPIOther: {"mpiother", nil, Calls, "Other Calls",
		"MPI calls that sent and received no point-to-point message"},
	MPIBytesPut: {"mpibytesput", nil, Bytes, "Bytes Put",
		"Bytes that one-sided calls put or accumulated into windows"},
	MPIBytesGet: {"mpibytesget", nil, Bytes, "Bytes Got",
		"Bytes that one-sided calls fetched from windows"},
	MPIBytesWritten: {"mpibyteswritten", nil, Bytes, "Bytes Written",
		"Bytes written to files through MPI"},
	MPIBytesRead: {"mpibytesread", nil, Bytes, "Bytes Read",
		"Bytes read from files through MPI, whatever the size of the buffer"},
	MPICollSend: {"mpicollsend", nil, Messages, "Inner Sends",
		"Messages sent inside collectives, charged to the call that starts one"},
	MPICollReceive: {"mpicollreceive", nil, Messages, "Inner Receives",
		"Messages received inside collectives, charged to the call that completes one"},
	MPICollBytesSent: {"mpicollbytessent", nil, Bytes, "Inner Bytes Sent",
		"Bytes sent inside collectives"},
	MPICollBytesReceived: {"mpicollbytesrecv", []string{"mpicollbytesrcvd"}, Bytes, "Inner Bytes Received",
		"Bytes received inside collectives"},
	MPILateSender: {"mpilatesender", nil, Seconds, "Late Sender",
		"Time in receives and probes before the matching send began"},
	MPILateReceiver: {"mpilatereceiver", nil, Seconds, "Late Receiver",
		"Time for which sends were held until the matching receive was posted"},
	MPICollWait: {"mpicollwait", nil, Seconds, "Collective Wait",
		"Time in collectives before the last rank that they need arrived"},
	MPIWait: {"mpiwait", nil, Seconds, "MPI Wait",
		"Time waiting for a sender, a receiver or a collective, each instant counted once"},
	MPIWork: {"mpiwork", nil, Seconds, "MPI Work",
		"Time inside MPI calls that was not waiting"},
	MPIDelay: {"mpidelay", nil, Seconds, "Delay Caused",
		"Other ranks' waiting, charged to the code that caused it"},
	CritPath: {"critpath", nil, Seconds, "Critical Path",
		"Time on the chain of work that set the length of the run"},
	Sleep: {"sleep", nil, Seconds, "Blocked",
		"Time for which a thread was blocked: asleep, in I/O or on a lock"},
	WaitCPU: {"waitcpu", []string{"wait"}, Seconds, "Wait for Core",
		"Time for which a thread was ready to run and had no core"},
	Total: {"total", nil, Seconds, "Thread Time",
		"Elapsed time of threads: on a core, waiting for one, or blocked"},
	OMPWork: {"ompwork", nil, Seconds, "OpenMP Work",
		"OpenMP threads' time in the program's code, serial parts included"},
	OMPWait: {"ompwait", nil, Seconds, "OpenMP Wait",
		"OpenMP threads' time waiting in the runtime, spinning or asleep"},
	OMPDelay: {"ompdelay", nil, Seconds, "OpenMP Delay",
		"That waiting, charged to what the team's other threads ran meanwhile"},
	MPIPayload: {"mpipayload", nil, Bytes, "Payload",
		"Bytes that ranks give to collective calls, by their arguments"},
}

// String returns the metric's keyword, such as "mpisend".
func (m Metric) String() string { return definitions[m].keyword }

// Title returns the words that head the metric's column.
func (m Metric) Title() string { return definitions[m].title }

// Meaning returns a one-line definition.
func (m Metric) Meaning() string { return definitions[m].meaning }

// Unit returns what the metric counts.
func (m Metric) Unit() Unit { return definitions[m].unit }

// UnknownError reports a keyword that names no metric.
type UnknownError struct{ Keyword string }

func (e *UnknownError) Error() string { return fmt.Sprintf("unknown metric %q", e.Keyword) }

// Lookup finds a metric by its keyword or an alias, in any letter case.
func Lookup(keyword string) (Metric, error) {
	lower := strings.ToLower(keyword)
	for m := range count {
		if d := &definitions[m]; d.keyword == lower || slices.Contains(d.aliases, lower) {
			return m, nil
		}
	}
	return 0, &UnknownError{keyword}
}
