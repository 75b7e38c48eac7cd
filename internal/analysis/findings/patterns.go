package findings

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

const (
	tinyBytes    = 256
	manyMessages = 1000 // for each rank that sends them
)

// overloads names the ranks, at most half of a job, that spend much longer outside MPI than the rest.
func (x *examination) overloads() []Finding {
	var findings []Finding
	for _, load := range x.loads {
		mean, most := load.Spread()
		if !x.reaches((most-mean)*time.Duration(len(load.Useful)), large) {
			continue
		}
		excess := tally[experiment.Rank]{}
		for rank, useful := range load.Useful {
			if useful-mean > (most-mean)/2 {
				excess[rank] = useful - mean
			}
		}
		if 2*len(excess) > len(load.Useful) {
			continue
		}
		verb := "is overloaded: it spends"
		if len(excess) > 1 {
			verb = "are overloaded: they spend up to"
		}
		findings = append(findings, Finding{
			Kind: "overload", Stake: excess.sum(),
			Text: fmt.Sprintf("%s %s %s outside MPI, against a mean of %s",
				words.Ranks(slices.Sorted(maps.Keys(excess))), verb, words.Duration(most), words.Duration(mean)),
			Evidence: fmt.Sprintf("Load balance is %.2f. Even shares could take up to %s off a run of %s.",
				float64(mean)/float64(most), words.Duration(most-mean), words.Duration(load.Length)),
			Commands: "-efficiency -metrics e.mpiwait -ranks",
		})
	}
	return findings
}

// polling names the places whose unsuccessful polls take long.
func (x *examination) polling() []Finding {
	stacks := tally[experiment.StackID]{}
	for place, u := range x.uses {
		if u.polled > 0 {
			stacks[place.Stack] += u.polled
		}
	}
	sites := x.bySite(stacks)
	var findings []Finding
	for _, site := range x.costly(sites) {
		findings = append(findings, Finding{
			Kind: "polling", Stake: sites[site],
			Text:     fmt.Sprintf("%s, spends %s on polls that find nothing", site, words.Duration(sites[site])),
			Evidence: fmt.Sprintf("That is %s. Do more work between polls, or block in a wait.", x.shareText(sites[site])),
			Commands: "-metrics i.mpitime:i.mpicalls -lines",
		})
	}
	return findings
}

// costly returns the first few sites that take a large share of the run.
func (x *examination) costly(sites tally[string]) []string {
	ranked := slices.DeleteFunc(sites.ranked(), func(site string) bool { return !x.reaches(sites[site], large) })
	return ranked[:min(len(ranked), mostOfAKind)]
}

// flow is the tiny messages that one place sends.
type flow struct {
	messages, bytes int64
	senders         map[experiment.Rank]bool
}

// tinyMessages names the places that send many tiny messages at a high cost.
func (x *examination) tinyMessages() []Finding {
	sites, flows := tally[string]{}, map[string]*flow{}
	for place, u := range x.uses {
		if u.tiny == 0 {
			continue
		}
		site := x.site(place.Stack)
		if flows[site] == nil {
			flows[site] = &flow{senders: map[experiment.Rank]bool{}}
		}
		f := flows[site]
		f.messages, f.bytes, f.senders[x.Threads[place.Thread].Rank.Number] = f.messages+u.tiny, f.bytes+u.tinyBytes, true
		sites[site] += u.tinyCost
	}
	maps.DeleteFunc(sites, func(site string, _ time.Duration) bool {
		return flows[site].messages < manyMessages*int64(len(flows[site].senders))
	})
	var findings []Finding
	for _, site := range x.costly(sites) {
		f := flows[site]
		findings = append(findings, Finding{
			Kind: "tiny_messages", Stake: sites[site],
			Text: fmt.Sprintf("%s, sends %s tiny messages, of %d B on average", site, humanize.Comma(f.messages), f.bytes/f.messages),
			Evidence: fmt.Sprintf("Sending and receiving them takes %s besides waiting, %s. Combine them into fewer.",
				words.Duration(sites[site]), x.shareText(sites[site])),
			Commands: "-sizes -metrics i.mpisend -lines",
		})
	}
	return findings
}
