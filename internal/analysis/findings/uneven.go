package findings

import (
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

// unevenWork finds ranks that steadily have more to do. All the functions that are late on those ranks are one cause.
func (x *examination) unevenWork() {
	const mostly = 0.75
	useful := x.useful()
	ranks := time.Duration(len(useful))
	for i, found := 0, 0; found < mostOfAKind && i < len(x.openSuspects()); i++ {
		suspects := x.openSuspects()[i:]
		first, late := suspects[0], map[experiment.Rank]bool{}
		for _, rank := range first.ranks {
			late[rank] = true
		}
		suspects = slices.DeleteFunc(suspects, func(s *suspect) bool {
			return s != first && !atLeast(s.delay.open(func(l *loss) bool { return late[l.rank] }).sum(), mostly, s.delay.sum())
		})
		times, delay := byRank{}, delayOf(suspects)
		for _, s := range suspects {
			for rank, length := range s.times {
				times[rank] += length
			}
		}
		if times.limit(useful); len(times) == 0 {
			times = useful
		}
		// If totals differ by less than the waiting, the ranks take turns at being late.
		most, mean := times[times.heaviest()], times.sum()/ranks
		if !x.reaches(delay.sum(), notable) || !atLeast((most-mean)*ranks, 0.5, delay.sum()) || len(late) == len(useful) {
			continue
		}
		// Blame goes to the last rank alone, although others may have as much to do.
		heavy := times.only(func(rank experiment.Rank) bool { return 4*(most-times[rank]) <= most-mean }).leaders(0)
		f := x.accuse(suspects, heavy...)
		f.Kind, f.Text = "delay", "Uneven work: "+f.Text
		f.Evidence = append(f.Evidence, fmt.Sprintf("Rank %d has %s of this work, against a mean of %s.", times.heaviest(), words.Duration(most), words.Duration(mean)))
		heavy = union(first.ranks, heavy)
		change := words.Ranks(heavy) + " less"
		if light := slices.DeleteFunc(useful.leaders(0), func(rank experiment.Rank) bool { return times[rank] >= mean }); len(light) > 0 && 2*len(light) < len(heavy) {
			change = words.Ranks(light) + " more"
		}
		f.Advice = fmt.Sprintf("Give %s of the work: change how the problem is divided among the ranks, or turn on the program's load balancing.", change)
		x.report(f, delay)
		i, found = i-1, found+1
	}
}
