package experiment

import (
	"cmp"
	"slices"
)

// processKey names a process. Its logs before and after an exec share it.
type processKey struct {
	host string
	pid  int
}

// A family finds the rank that a process without MPI belongs to.
type family struct {
	// logs holds the logs of each process number, in order of their start.
	logs map[processKey][]*logFile
	// forked counts, for a process, the ranks that it forked and that went on in its program.
	forked map[*logFile][]*logFile
}

// findOwners returns, for each log without a rank, the log of the rank that it belongs to, if any.
// A rank owns what its process ran before and after, all that descends from it, and a parent that
// did nothing but fork it.
func findOwners(logs []*logFile) map[*logFile]*logFile {
	f := family{map[processKey][]*logFile{}, map[*logFile][]*logFile{}}
	for _, l := range slices.SortedStableFunc(slices.Values(logs), func(a, b *logFile) int { return cmp.Compare(a.began(), b.began()) }) {
		key := processKey{l.host, l.pid}
		f.logs[key] = append(f.logs[key], l)
	}
	for _, l := range logs {
		if parent := f.earlier(l, l.parent); l.rank != nil && parent != nil && parent.rank == nil && parent.program == l.program {
			f.forked[parent] = append(f.forked[parent], l)
		}
	}
	owners := map[*logFile]*logFile{}
	for _, l := range logs {
		if l.rank != nil || l.pid == 0 {
			continue
		}
		// The bound is for a damaged experiment, in which parents may form a circle.
		for at, steps := l, 0; at != nil && owners[l] == nil && steps < len(logs); at, steps = f.ancestor(at), steps+1 {
			if owner := f.rankOf(at); owner != nil {
				owners[l] = owner
			}
		}
	}
	return owners
}

// began is the log's first reading of its host's clock.
func (l *logFile) began() uint64 {
	if len(l.readings) == 0 {
		return 0
	}
	return l.readings[0].monotonic
}

// ancestor returns a log of the nearest process from which l descends. Shells and the like leave none.
func (f *family) ancestor(l *logFile) *logFile {
	found := f.earlier(l, l.parent)
	for r := (fieldReader{data: []byte(l.ancestors)}); found == nil && len(r.data) > 0; {
		found = f.earlier(l, int(r.number()))
	}
	return found
}

// earlier returns a log of a process that came before l. Numbers are reused, so that is the last
// to have begun before l, or else the first after it: a parent's log may begin only after an exec.
func (f *family) earlier(l *logFile, pid int) *logFile {
	candidates := f.logs[processKey{l.host, pid}]
	if len(candidates) == 0 || pid == l.pid {
		return nil
	}
	later, _ := slices.BinarySearchFunc(candidates, l.began()+1, func(c *logFile, at uint64) int { return cmp.Compare(c.began(), at) })
	return candidates[max(later-1, 0)]
}

// rankOf returns the rank that l's process was at some time, or that it forked to do its work.
func (f *family) rankOf(l *logFile) *logFile {
	for _, same := range f.logs[processKey{l.host, l.pid}] {
		if same.rank != nil && same.parent == l.parent {
			return same
		}
	}
	for _, same := range f.logs[processKey{l.host, l.pid}] {
		if ranks := f.forked[same]; len(ranks) == 1 && same.parent == l.parent {
			return ranks[0]
		}
	}
	return nil
}
