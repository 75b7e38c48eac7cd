package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/record/handoff"
)

type placement struct {
	job  int
	rank Rank
}

// placeInJobs fills e.Jobs from logs in start order. A script may run the same launcher twice,
// so the n-th process to claim a rank belongs to the n-th job of that name and size.
// A log whose job is too large to believe gets no place.
func (e *Experiment) placeInJobs(logs []*logFile) map[*logFile]placement {
	type jobKey struct {
		name string
		size uint64
	}
	type claim struct {
		jobKey
		rank uint64
	}
	jobs, claims := map[jobKey][]int{}, map[claim]int{}
	places := map[*logFile]placement{}
	var present []map[int]bool
	simulated, finalized := map[int]bool{}, map[int]bool{}
	room := ranksAllowed(storedBytes(logs))
	for _, l := range logs {
		record := rankRecord{size: 1}
		if l.rank != nil {
			record = *l.rank
		}
		key := jobKey{record.job, record.size}
		nth := claims[claim{key, record.rank}]
		if nth == len(jobs[key]) {
			if int64(record.size) > room {
				l.lose("it was skipped, for its job of %d ranks is over the limit for logs this small", record.size)
				continue
			}
			room -= int64(record.size)
			jobs[key] = append(jobs[key], len(e.Jobs))
			e.Jobs = append(e.Jobs, Job{Name: record.job, Library: record.library, Size: int(record.size)})
			present = append(present, map[int]bool{})
		}
		claims[claim{key, record.rank}]++
		job := jobs[key][nth]
		places[l] = placement{job, Rank(record.rank)}
		present[job][int(record.rank)] = true
		finalized[job] = finalized[job] || slices.ContainsFunc(l.marks, func(m mark) bool { return m.what == wire.MarkFinalized })
		for stream := range l.streams {
			simulated[job] = simulated[job] || stream.rank >= 0
		}
	}
	for i, job := range e.Jobs {
		if len(present[i]) == job.Size || simulated[i] || e.Manifest.Settings.Simulated != nil {
			continue
		}
		e.explainAbsent(i, present[i], finalized[i])
	}
	return places
}

// explainAbsent tells a job's ranks that were not measured from those whose log is lost.
func (e *Experiment) explainAbsent(index int, present map[int]bool, finalized bool) {
	job, m := &e.Jobs[index], e.Manifest
	measured := m.Measured
	if m.End == nil {
		measured = handoff.Joined(e.Path)
	}
	// If the job ended well and every log that collect found then is here, the others were never made.
	neverMade := finalized && m.End != nil && m.End.ExitStatus == 0 && len(m.Logs) > 0 && len(e.Damage()) == 0
	passedOver, unreached, accounted := map[int]bool{}, map[int]bool{}, maps.Clone(present)
	for rank := range job.Size {
		_, joined := slices.BinarySearch(measured, rank)
		switch {
		case present[rank] || e.salvaged:
			continue
		case index == 0 && measured != nil && !joined: // Later jobs were spawned by the launch's own.
			passedOver[rank] = true
		case neverMade:
			unreached[rank] = true
		default:
			continue
		}
		job.Unmeasured, accounted[rank] = append(job.Unmeasured, Rank(rank)), true
	}
	if len(passedOver) > 0 {
		e.passedOver = e.nameRanks(index, passedOver) + ": not measured, having run without collect"
		e.unmeasured = append(e.unmeasured, e.passedOver)
	}
	if len(unreached) > 0 {
		e.unmeasured = append(e.unmeasured, e.nameRanks(index, unreached)+": not measured, having run without the collector or unable to write a log")
	}
	if lost := job.Size - len(accounted); lost > 0 {
		which := ""
		if len(e.Jobs) > 1 {
			which = fmt.Sprintf(" of job %d", index+1)
		}
		e.lose(fmt.Errorf("%s has no log for %d of the %d ranks%s: %s", e.Path, lost, job.Size, which, absentRanks(accounted, job.Size)))
	}
}

// absentRanks lists the ranks below size that are not present, like "0,2-5".
func absentRanks(present map[int]bool, size int) string {
	var ranges []string
	first := 0
	for _, next := range append(slices.Sorted(maps.Keys(present)), size) {
		if next == first+1 {
			ranges = append(ranges, strconv.Itoa(first))
		} else if next > first {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, next-1))
		}
		first = next + 1
	}
	return strings.Join(ranges, ",")
}
