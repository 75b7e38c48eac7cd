package efficiency

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Team is the time of OpenMP threads while their ranks are outside MPI. Workers are idle during a rank's MPI
// calls too, but parallel efficiency has counted that, and the two efficiencies multiply.
type Team struct{ Work, Idle time.Duration }

func (t *Team) add(other Team) { t.Work, t.Idle = t.Work+other.Work, t.Idle+other.Idle }

// teams follows the samples of a run that uses OpenMP, and is nil for any other.
type teams struct {
	*run.Run
	ranks []team
}

type team struct {
	Team
	from, until time.Duration
	// cost and costInMPI estimate all the waiting, and its part during MPI calls, from the working threads' side.
	cost, costInMPI time.Duration
}

func newTeams(r *run.Run, from, until time.Duration) *teams {
	if !slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return p.OpenMP != "" }) {
		return nil
	}
	return &teams{r, slices.Repeat([]team{{from: from, until: until}}, len(r.Ranks))}
}

// hear takes the samples, and the calls that start and end MPI.
func (t *teams) hear(e *replay.Event) {
	if t == nil {
		return
	}
	thread := t.Threads[e.Thread]
	own := &t.ranks[thread.Rank.Index]
	switch {
	case e.Outside && t.StartsMPI(e.Stack):
		*own = team{from: max(own.from, e.End), until: own.until}
		return
	case e.Outside:
		own.until = min(own.until, e.Start)
		return
	}
	s := e.Sample()
	length := min(s.End, own.until) - max(s.Start(), own.from)
	cost := time.Duration(float64(length) * s.Idlers)
	switch {
	case length <= 0 || s.Leader == 0 && !thread.IsFirst():
	case s.Waits:
		own.Idle += length
	case replay.Function(t.Experiment, e.Stack) != "":
		own.cost, own.costInMPI = own.cost+cost, own.costInMPI+cost
	default:
		own.cost, own.Work = own.cost+cost, own.Work+length
	}
}

func (t *teams) of(rank *replay.Rank) Team {
	if t == nil {
		return Team{}
	}
	own := &t.ranks[rank.Index]
	return Team{own.Work, own.Idle - replay.Prorate(own.Idle, own.costInMPI, own.cost)}
}
