// Package openmp divides the time of OpenMP threads into work and waiting, and says which work the waiting is due to.
//
// A sample of a working thread tells how many of its team wait at that instant. If three wait while one runs
// boundaries, each second of boundaries costs three; if one waits while three run sweep, each of those seconds costs
// a third. That is right however short the regions are, up to the noise of sampling, and so the estimates of a
// team are scaled to add up to its waiting. The idea is that of Liu, Mellor-Crummey and Fagan (ICS 2013).
package openmp

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// Metrics are those of Times.
var Metrics = [...]metrics.Metric{metrics.OMPWork, metrics.OMPWait, metrics.OMPDelay}

// A member is what a thread's samples add up to.
type member struct {
	leader int // or 0, for a thread of no team
	// kept is by site, and all is the whole thread's, kept or not.
	kept map[int32]*times
	all  times
}

type times struct{ work, wait, cost time.Duration }

func (t *times) add(s replay.Sample, inMPI bool) {
	if s.Waits {
		t.wait += s.Elapsed()
		return
	}
	if t.cost += time.Duration(float64(s.Elapsed()) * s.Idlers); !inMPI {
		t.work += s.Elapsed()
	}
}

// Times adds up the kept samples of the processes that use OpenMP.
var Times = &run.Analysis[*run.Sums]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*run.Sums]) {
	sums, members := r.NewSums(Metrics[:]...), make([]member, len(r.Threads))
	unstored := index.Fill(r, sums)
	listener := replay.Listener{
		Samples: true,
		Ranks:   func(rank *replay.Rank) bool { return rank.Process.OpenMP != "" && (unstored == nil || unstored(rank)) },
		Event: func(e *replay.Event) {
			if e.Kind == experiment.Sample {
				members[e.Thread].hear(e, replay.Function(r.Experiment, e.Stack) != "")
			}
		},
	}
	return listener, func(context.Context) (*run.Sums, error) {
		for _, rank := range r.Ranks {
			charge(sums, rank, members)
		}
		return sums, nil
	}
}}

func (m *member) hear(e *replay.Event, inMPI bool) {
	s := e.Sample()
	if s.Leader != 0 {
		m.leader = s.Leader
	}
	if m.all.add(s, inMPI); !e.Kept {
		return
	}
	if m.kept == nil {
		m.kept = map[int32]*times{}
	}
	if m.kept[e.Site] == nil {
		m.kept[e.Site] = new(times)
	}
	m.kept[e.Site].add(s, inMPI)
}

func charge(sums *run.Sums, rank *replay.Rank, members []member) {
	teams := map[int]times{}
	for _, thread := range rank.Threads {
		m := &members[thread.Index]
		if m.leader == 0 && thread.IsFirst() {
			m.leader = thread.Number
		}
		teams[m.leader] = times{wait: teams[m.leader].wait + m.all.wait, cost: teams[m.leader].cost + m.all.cost}
	}
	for _, thread := range rank.Threads {
		m := &members[thread.Index]
		if m.leader == 0 {
			continue
		}
		for site, t := range m.kept {
			// Where no sample caught a thread at work while another waited, the waiting stays where it was.
			delay := t.wait
			if team := teams[m.leader]; team.cost > 0 {
				delay = replay.Prorate(team.wait, t.cost, team.cost)
			}
			copy(sums.Row(thread.Index, site), []int64{int64(t.work), int64(t.wait), int64(delay)})
		}
	}
}
