package findings

import (
	"fmt"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

// A host is the ranks of one job on one machine.
type host struct {
	name  string
	ranks []experiment.Rank
	// threads counts those that want a core, and team is the most of one rank.
	threads, team int
	// cores is how many the machine has, allowed those that the ranks may use, and narrowest the fewest that one may.
	cores, narrowest int
	allowed          map[int]bool
	// cramped is set if a rank has more threads than cores of its own choice.
	cramped bool
	// killed is set if a rank's cores are known only as of start-up.
	killed bool
	quota  float64
	// useful is the ranks' CPU time.
	useful time.Duration
	// starved is, by rank, the mean of its threads' waiting for a core.
	starved byRank
}

// shortOfCores finds threads that are ready and have no core. If that is severe, it is why others wait for them too.
func (x *examination) shortOfCores() {
	const severe, mostAboveMean = 0.2, 1.25
	h, starved, useful := x.worstHost()
	if h == nil || !x.reaches(starved.sum(), large) {
		return
	}
	worst := starved[starved.heaviest()]
	f := Finding{
		AtMost: true, Gain: x.mostGainOfCores(), Commands: "-header -metrics e.waitcpu -ranks",
		Evidence: []string{fmt.Sprintf("Threads of %s are ready to run and have no core for up to %.0f%% of the run.", words.Ranks(starved.leaders(1.0/4)), percent(worst, x.length))},
	}
	x.explainShortage(&f, h)
	explained := x.losses.ofKind(withoutCore)
	if atLeast(worst, severe, x.length) {
		mean := useful.sum() / time.Duration(len(useful))
		explained = x.losses.open(func(l *loss) bool {
			// CPU time does not grow for want of a core, so work that is uneven by that measure is a cause of its own.
			own := x.crews[x.Threads[l.Thread].Rank.Index]
			overloaded := l.kind == delayed && !x.isMPI(l.Stack) && atLeast(useful[l.rank], mostAboveMean, mean) && x.reaches(useful[l.rank]-mean, notable) ||
				l.kind == idling && atLeast(own.busiest, mostAboveMean, own.useful/time.Duration(max(own.size, 1)))
			return l.kind == withoutCore || !overloaded && x.activities[l.Stack] == unknown
		})
		f.Evidence = append(f.Evidence, "That makes any code look slow, and others wait for it, so record again once this is fixed.")
	} else {
		f.Gain = min(f.Gain, x.perRank(starved.sum())+worst)
	}
	x.report(f, explained)
}

// mostGainOfCores is bounded by all the waiting for a core, and by the thread that has most to compute, sleep, read and write.
func (x *examination) mostGainOfCores() time.Duration {
	needed, waited := tally[int32]{}, time.Duration(0)
	for place, s := range x.samples {
		if needed[place.Thread] += s.cpu; x.activities[place.Stack] >= sleeping && x.leads(place.Thread) {
			needed[place.Thread] += s.sleep
		}
	}
	for _, t := range x.threads {
		waited += t.waitCPU
	}
	return min(max(x.length-needed[needed.heaviest()], 0), waited)
}

// worstHost also returns each rank's waiting for a core and its CPU time, as means of its threads.
func (x *examination) worstHost() (worst *host, starved, useful byRank) {
	type key struct {
		job  int
		name string
	}
	var all []*host
	hosts := map[key]*host{}
	starved, useful = byRank{}, byRank{}
	for _, rank := range x.Ranks {
		own, p := x.crews[rank.Index], rank.Process
		if rank.Beside || own.size == 0 {
			continue
		}
		h, threads := hosts[key{p.Job, p.Host}], max(own.running, 1)
		if h == nil {
			h = &host{name: p.Host, allowed: map[int]bool{}, starved: byRank{}}
			hosts[key{p.Job, p.Host}], all = h, append(all, h)
		}
		h.ranks, h.threads, h.team = append(h.ranks, rank.Number), h.threads+threads, max(h.team, threads)
		h.starved[rank.Number], h.useful = own.waitCPU/time.Duration(threads), h.useful+own.useful
		starved[rank.Number] += h.starved[rank.Number]
		useful[rank.Number] += own.useful / time.Duration(threads)
		if at := p.Placement; at != nil && len(at.Cores) > 0 {
			h.cores, h.quota, h.cramped = at.HostCores, max(h.quota, at.Quota), h.cramped || threads > len(at.Cores)
			h.killed = h.killed || x.Fate(p) != experiment.Finished
			if h.narrowest == 0 || len(at.Cores) < h.narrowest {
				h.narrowest = len(at.Cores)
			}
			for _, core := range at.Cores {
				h.allowed[core] = true
			}
		}
	}
	for _, h := range all {
		if worst == nil || h.starved.sum() > worst.starved.sum() {
			worst = h
		}
	}
	return worst, starved, useful
}

// explainShortage says why a host's threads lack cores, and what to change.
func (x *examination) explainShortage(f *Finding, h *host) {
	allowed := len(h.allowed)
	demand := counted(len(h.ranks), "rank")
	if h.team > 1 {
		demand = fmt.Sprintf("%d threads of %s", h.threads, demand)
	}
	switch {
	case h.quota > 0 && h.quota < float64(min(h.threads, allowed)):
		f.Kind, f.Text = "quota", fmt.Sprintf("A CPU quota on %s gives %s only %.0f%% of one core's time", h.name, demand, 100*h.quota)
		f.Advice = fmt.Sprintf("Raise the cgroup's limit to %s (docker --cpus, a pod's limits.cpu, systemd's CPUQuota), or run fewer ranks and threads.", counted(h.threads, "core"))
	case allowed == 0 || h.threads <= allowed && !h.cramped:
		f.Kind, f.Text = "busy_host", fmt.Sprintf("Other processes on %s probably take cores from %s", h.name, demand)
		f.Advice = "Run on a host that nothing else uses (srun --exclusive), or end what top shows running there."
	case h.threads <= h.cores:
		f.Kind, f.Text = "binding", fmt.Sprintf("Binding puts %s on %s, although %s has %d", demand, counted(allowed, "core"), h.name, h.cores)
		if h.threads <= allowed {
			f.Text = fmt.Sprintf("Binding puts a rank's %d threads on %s, although %s has %d", h.team, counted(h.narrowest, "core"), h.name, h.cores)
		}
		if h.killed {
			f.Text += ", if the cores seen at start-up held for the run"
		}
		f.Advice = fmt.Sprintf("Give each thread a core: mpirun --bind-to none or --map-by slot:PE=%d, or srun --cpus-per-task=%[1]d, and no narrower taskset.", h.team)
		if h.team > 1 && len(h.ranks) <= allowed {
			f.Advice = fmt.Sprintf("%s; or keep these cores and set OMP_NUM_THREADS=%d.", f.Advice[:len(f.Advice)-1], min(allowed/len(h.ranks), h.narrowest))
		}
	default:
		f.Kind, f.Text = "oversubscribed", fmt.Sprintf("Host %s is oversubscribed: it runs %s on %s", h.name, demand, counted(allowed, "core"))
		fewer := fmt.Sprintf("Run at most %s on this host (mpirun -np, srun --ntasks-per-node)", counted(allowed, "rank"))
		if len(h.ranks) <= allowed {
			fewer = fmt.Sprintf("Run %s in each rank (OMP_NUM_THREADS=%d, or the program's own option)", counted(allowed/len(h.ranks), "thread"), allowed/len(h.ranks))
		}
		// Taking turns wastes nothing by itself. It is spinning threads that make fewer of them faster.
		if same := x.length - h.useful/time.Duration(allowed); atLeast(same, 2*large, x.length) {
			f.Gain, f.Advice = same, fewer+"."
		} else {
			f.Advice = fmt.Sprintf("Give the job %s on each host; on these cores, fewer threads would probably gain little.", counted(h.threads, "core"))
		}
	}
}
