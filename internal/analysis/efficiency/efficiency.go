// Package efficiency measures how much of a run's time its ranks spent outside MPI.
package efficiency

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Load is how one job's ranks spent the time between MPI_Init and MPI_Finalize.
type Load struct {
	// Length runs from the first return of MPI_Init to the last call of MPI_Finalize, less pauses.
	Length time.Duration
	// StartUp is the longest time that a rank spent in MPI_Init.
	StartUp time.Duration
	// Useful is the time outside MPI of each recorded rank's main thread.
	Useful map[experiment.Rank]time.Duration
	// Team is empty unless the job uses OpenMP.
	Team
}

// Spread returns the mean and the maximum of the ranks' useful time.
func (l Load) Spread() (mean, most time.Duration) {
	var sum time.Duration
	for _, useful := range l.Useful {
		sum, most = sum+useful, max(most, useful)
	}
	return sum / time.Duration(len(l.Useful)), most
}

// Whole gives the load of each job that recorded a call, in order.
var Whole = &run.Analysis[[]Load]{Listen: func(r *run.Run) (replay.Listener, run.Finish[[]Load]) {
	return listen(r, math.MinInt64, math.MaxInt64)
}}

// Selected is Whole for the scope's span of time, which cuts the calls and gaps that cross its ends.
var Selected = &run.Analysis[[]Load]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[[]Load]) {
	return listen(r, r.Scope().From, cmp.Or(r.Scope().Until, math.MaxInt64))
}}

func listen(r *run.Run, from, until time.Duration) (replay.Listener, run.Finish[[]Load]) {
	// Ranks are heard on different cores, so each thread's sum has a cache line to itself.
	busy := make([][8]time.Duration, len(r.Threads))
	teams := newTeams(r, from, until)
	listener := replay.Listener{Calls: true, Samples: teams != nil, Timed: true, Event: func(e *replay.Event) {
		switch {
		case e.Kind == experiment.Sample || e.Outside:
			teams.hear(e)
		case e.Start >= from && e.End <= until:
			busy[e.Thread][0] += e.Busy
		default:
			busy[e.Thread][0] += e.BusyUntil(min(until, e.End)) - e.BusyUntil(max(from, e.Start))
		}
	}}
	return listener, func(context.Context) (loads []Load, _ error) {
		var first, last, leastPaused time.Duration
		job := -1
		for _, rank := range r.Ranks {
			main := rank.Main()
			if main == nil {
				continue
			}
			working := main.Life.Working()
			start, end := min(max(working.Start, from), until), min(max(working.End, from), until)
			paused := rank.Paused(start, end)
			if rank.Process.Job != job {
				job, first, last, leastPaused = rank.Process.Job, start, end, paused
				loads = append(loads, Load{Useful: map[experiment.Rank]time.Duration{}})
			}
			first, last, leastPaused = min(first, start), max(last, end), min(leastPaused, paused)
			load := &loads[len(loads)-1]
			load.Length, load.StartUp = last-first-leastPaused, max(load.StartUp, main.Life.Init.End-main.Life.Init.Start)
			load.add(teams.of(rank))
			load.Useful[rank.Number] = max(end-start-paused-busy[main.Index][0], 0)
		}
		return loads, nil
	}
}

// Figures are those of the POP model, for jobs that count as if run one after another.
type Figures struct {
	// Mean and Most are the time that a rank spends outside MPI, of the run's Length.
	Mean, Most, Length time.Duration
	// Ideal is its length on an ideal network, if it HasIdeal.
	Ideal    time.Duration
	HasIdeal bool
	Team
}

// Add adds jobs.
func (f *Figures) Add(loads []Load) {
	for _, load := range loads {
		mean, most := load.Spread()
		f.Mean, f.Most, f.Length = f.Mean+mean, f.Most+most, f.Length+load.Length
		f.add(load.Team)
	}
}

// Hybrid returns the share of all threads' time that is useful. The run must have some Length.
func (f *Figures) Hybrid() float64 { return f.openMP() * float64(f.Mean) / float64(f.Length) }

func (t *Team) openMP() float64 { return 1 - float64(t.Idle)/float64(max(t.Work+t.Idle, 1)) }

// Ratio is one of the figures, from 0 to 1.
type Ratio struct {
	Name  string
	Value float64
}

// Ratios returns the figures by the names that reports give them. The run must have some Length.
func (f *Figures) Ratios() []Ratio {
	balance := 1.0
	if f.Most > 0 {
		balance = float64(f.Mean) / float64(f.Most)
	}
	ratios := []Ratio{
		{"parallel_efficiency", float64(f.Mean) / float64(f.Length)},
		{"load_balance", balance},
		{"communication_efficiency", float64(f.Most) / float64(f.Length)},
	}
	if f.HasIdeal {
		ideal, serialisation := min(max(f.Ideal, f.Most), f.Length), 1.0
		if ideal > 0 {
			serialisation = float64(f.Most) / float64(ideal)
		}
		ratios = append(ratios, Ratio{"serialisation_efficiency", serialisation}, Ratio{"transfer_efficiency", float64(ideal) / float64(f.Length)})
	}
	if f.Work > 0 {
		ratios = append(ratios, Ratio{"openmp_efficiency", f.openMP()}, Ratio{"hybrid_efficiency", f.Hybrid()})
	}
	return ratios
}
