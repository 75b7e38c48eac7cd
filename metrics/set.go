package metrics

// Set is a set of metrics. Sets combine with |, & and &^.
type Set uint64

// All returns the metrics of format 1. It does not grow, since a program that asks for them all would then
// fail on experiments that cannot give the newer ones.
func All() Set { return 1<<Sleep - 1 }

// Every returns the metrics that this version knows.
func Every() Set { return 1<<count - 1 }

// Sampled returns the metrics that come from clock samples, and need no MPI call.
func Sampled() Set { return SetOf(TotalCPU, Sleep, WaitCPU, Total, OMPWork, OMPWait, OMPDelay) }

// Inner returns the metrics of the traffic inside collectives.
func Inner() Set { return SetOf(MPICollSend, MPICollReceive, MPICollBytesSent, MPICollBytesReceived) }

// Matched returns the metrics that need sends paired with receives, which costs far more time and
// memory than counting does.
func Matched() Set {
	return SetOf(MPILateSender, MPILateReceiver, MPICollWait, MPIWait, MPIWork, MPIDelay, CritPath)
}

// SetOf returns the set of the given metrics.
func SetOf(members ...Metric) Set {
	var s Set
	for _, m := range members {
		s |= 1 << m
	}
	return s
}

// Has reports whether m is in the set.
func (s Set) Has(m Metric) bool { return s&(1<<m) != 0 }

// Members returns the metrics of the set, in order.
func (s Set) Members() []Metric {
	var members []Metric
	for m := range count {
		if s.Has(m) {
			members = append(members, m)
		}
	}
	return members
}
