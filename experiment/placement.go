package experiment

import "math"

// Placement is where a process ran and what it took there, as of its end, or of the start of MPI if it was killed.
// A number that is not known is 0.
type Placement struct {
	// Cores are those that the program's threads were allowed for most of their CPU time, in ascending order.
	Cores []int
	// HostCores is how many the host has online.
	HostCores int
	// Threads is the most that the program had at once, without the MPI library's.
	Threads int
	// PeakMemory is the most that was resident, in bytes.
	PeakMemory int64
	// Quota is how many cores' worth of time the processes of Cgroup may take together, or 0 for no limit.
	Quota  float64
	Cgroup string
}

func (r *fieldReader) placement() *Placement {
	count := func(r *fieldReader) int { return int(min(r.number(), math.MaxInt32)) }
	p := &Placement{}
	for cores := (fieldReader{data: r.list()}); len(cores.data) > 0 && !cores.bad; {
		p.Cores = append(p.Cores, count(&cores))
	}
	p.HostCores, p.Threads, p.PeakMemory = count(r), count(r), int64(min(r.number(), math.MaxInt64))
	p.Quota, p.Cgroup = float64(r.number())/1000, r.string()
	return p
}
