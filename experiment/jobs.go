package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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
	simulated := map[int]bool{}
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
		for stream := range l.streams {
			simulated[job] = simulated[job] || stream.rank >= 0
		}
	}
	for i, job := range e.Jobs {
		if len(present[i]) == job.Size || simulated[i] || e.Manifest.Settings.Simulated != nil {
			continue
		}
		which := ""
		if len(e.Jobs) > 1 {
			which = fmt.Sprintf(" of job %d", i)
		}
		e.lose(fmt.Errorf("%s has no log for %d of the %d ranks%s: %s",
			e.Path, job.Size-len(present[i]), job.Size, which, absentRanks(present[i], job.Size)))
	}
	return places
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
