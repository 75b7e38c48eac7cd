package findings

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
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
				words.Ranks(slices.Sorted(maps.Keys(excess))), verb, timeText(most), timeText(mean)),
			Evidence: fmt.Sprintf("Load balance is %.2f. Even shares could take up to %s off a run of %s.",
				float64(mean)/float64(most), timeText(most-mean), timeText(load.Length)),
			Commands: "-efficiency -metrics e.mpiwait -ranks",
		})
	}
	return findings
}

// polling names the places whose unsuccessful polls take long.
func (x *examination) polling() []Finding {
	stacks := tally[experiment.StackID]{}
	for _, thread := range x.Threads {
		for _, call := range thread.Calls {
			if call.Polls {
				stacks[call.Stack] += call.Busy
			}
		}
	}
	sites := x.bySite(stacks)
	var findings []Finding
	for _, site := range x.costly(sites) {
		findings = append(findings, Finding{
			Kind: "polling", Stake: sites[site],
			Text:     fmt.Sprintf("%s, spends %s on polls that find nothing", site, timeText(sites[site])),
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
	cost := x.messageCosts()
	sites, flows, names := tally[string]{}, map[string]*flow{}, map[experiment.StackID]string{}
	for i := range x.Messages {
		m := &x.Messages[i]
		if m.Bytes > tinyBytes || m.Sent == trace.None {
			continue
		}
		stack := x.Call(m.Sent).Stack
		site, ok := names[stack]
		if !ok {
			site = x.site(stack)
			names[stack] = site
		}
		f := flows[site]
		if f == nil {
			f = &flow{senders: map[experiment.Rank]bool{}}
			flows[site] = f
		}
		f.messages, f.bytes, f.senders[x.Threads[m.Sent.Thread].Rank] = f.messages+1, f.bytes+m.Bytes, true
		sites[site] += cost(m)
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
				timeText(sites[site]), x.shareText(sites[site])),
			Commands: "-sizes -metrics i.mpisend -lines",
		})
	}
	return findings
}

// messageCosts returns a function that gives a message its share of the calls that handled it, less
// their waiting.
func (x *examination) messageCosts() func(*trace.Message) time.Duration {
	type use struct{ roles, waited time.Duration }
	uses := make([][]use, len(x.Threads))
	for i, thread := range x.Threads {
		uses[i] = make([]use, len(thread.Calls))
	}
	for i := range x.waits {
		w := &x.waits[i]
		uses[w.Call.Thread][w.Call.Call].waited += w.Length()
	}
	roles := func(m *trace.Message) [4]trace.Ref { return [...]trace.Ref{m.Sent, m.SendDone, m.Posted, m.Received} }
	for i := range x.Messages {
		for _, ref := range roles(&x.Messages[i]) {
			if ref != trace.None {
				uses[ref.Thread][ref.Call].roles++
			}
		}
	}
	return func(m *trace.Message) (cost time.Duration) {
		for _, ref := range roles(m) {
			if ref != trace.None {
				u := uses[ref.Thread][ref.Call]
				cost += (x.Call(ref).Busy - u.waited) / u.roles
			}
		}
		return cost
	}
}
