package scaling

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// byRank divides threads, which are in order, among their ranks.
func byRank(threads []breakdown.Thread) (teams [][]breakdown.Thread) {
	for i, t := range threads {
		if i == 0 || t.Rank != threads[i-1].Rank {
			teams = append(teams, nil)
		}
		teams[len(teams)-1] = append(teams[len(teams)-1], t)
	}
	return teams
}

// mostAtOnce counts the cores that threads need, though they may start late, or come and go.
func mostAtOnce(threads []breakdown.Thread) int {
	type change struct {
		at time.Duration
		by int
	}
	var changes []change
	for _, t := range threads {
		changes = append(changes, change{t.Span.Start, 1}, change{t.Span.End, -1})
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.by, b.by)) })
	most, alive := 1, 0
	for _, c := range changes {
		alive += c.by
		most = max(most, alive)
	}
	return most
}

// unusedTimes returns, by function, the time of the run's cores that neither samples nor calls within the run cover:
// that of ranks which start after the first or end before the last, and of cores whose threads do not exist.
func (p *Point) unusedTimes() map[string]int64 {
	jobs := map[int]experiment.Span{}
	for _, team := range p.teams {
		id, own := team[0].Rank.Process.Job, p.working(team[0].Rank)
		if job, seen := jobs[id]; seen {
			own = experiment.Span{Start: min(own.Start, job.Start), End: max(own.End, job.End)}
		}
		jobs[id] = own
	}
	times := map[string]int64{}
	for _, team := range p.teams {
		rank := team[0].Rank
		job, main := jobs[rank.Process.Job], rank.Main()
		add := func(function string, cores int, start, end time.Duration) {
			if start, end = max(start, job.Start), min(end, job.End); end > start {
				times[function] += int64(cores) * int64(end-start-rank.Paused(start, end))
			}
		}
		if main != nil && main.Life.Initialised {
			add("MPI_Init", 1, job.Start, main.Life.Init.End)
		}
		if main != nil && main.Life.Finalised {
			add("MPI_Finalize", 1, main.Life.Finalize.Start, job.End)
		}
		if p.Threads == 1 {
			continue
		}
		add(experiment.IdleFunction, p.Threads-1, job.Start, job.End)
		for _, t := range team {
			if t.Thread != main && (main != nil || !t.IsFirst()) {
				add(experiment.IdleFunction, -1, t.Span.Start, t.Span.End)
			}
		}
	}
	return times
}

// working returns a rank's part of the run.
func (p *Point) working(rank *replay.Rank) experiment.Span {
	if main := rank.Main(); main != nil {
		return main.Life.Working()
	}
	return experiment.Span{End: p.Elapsed}
}
