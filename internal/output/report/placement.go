package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

// placementFacts says where the ranks ran and what they took, in a few lines however many they are.
func placementFacts(e *experiment.Experiment) []Fact {
	placed := slices.DeleteFunc(slices.Clone(e.Processes), func(p *experiment.Process) bool { return p.Placement == nil })
	if len(placed) == 0 {
		return nil
	}
	facts := []Fact{
		{"Cores", byRanks(placed, allowedCores)},
		{"Threads", byRanks(placed, threadCount)},
		{"CPU quota", byRanks(placed, quota)},
		{"Peak memory", peakMemory(placed)},
	}
	if slices.ContainsFunc(placed, func(p *experiment.Process) bool { return p.Host != placed[0].Host }) {
		return slices.Insert(facts, 0, Fact{"Placed on", byRanks(placed, func(p *experiment.Process) string { return p.Host })})
	}
	return facts
}

func allowedCores(p *experiment.Process) string {
	if p.Placement.HostCores == 0 {
		return words.Ranges(p.Placement.Cores)
	}
	return fmt.Sprintf("%s of %d", words.Ranges(p.Placement.Cores), p.Placement.HostCores)
}

func threadCount(p *experiment.Process) string {
	if p.Placement.Threads == 0 {
		return ""
	}
	return fmt.Sprint(p.Placement.Threads)
}

func quota(p *experiment.Process) string {
	switch p.Placement.Quota {
	case 0:
		return "none"
	case 1:
		return "1 core"
	}
	return fmt.Sprintf("%g cores", p.Placement.Quota)
}

// byRanks lists the first few values of a property, each with the ranks that have it.
func byRanks(processes []*experiment.Process, valueOf func(*experiment.Process) string) string {
	const mostListed = 4
	var values []string
	ranks := map[string][]int{}
	for _, p := range processes {
		value := valueOf(p)
		if ranks[value] == nil && value != "" {
			values = append(values, value)
		}
		ranks[value] = append(ranks[value], int(p.Rank))
	}
	if len(ranks) == 1 {
		return valueOf(processes[0])
	}
	var parts []string
	for _, value := range values[:min(len(values), mostListed)] {
		slices.Sort(ranks[value])
		parts = append(parts, fmt.Sprintf("%s (%s)", value, words.Ranks(slices.Compact(ranks[value]))))
	}
	if more := len(values) - mostListed; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}

// peakMemory leaves out the ranks that were killed, whose peak is not known.
func peakMemory(placed []*experiment.Process) string {
	known := slices.DeleteFunc(slices.Clone(placed), func(p *experiment.Process) bool { return !p.Exited || p.Placement.PeakMemory == 0 })
	if len(known) == 0 {
		return ""
	}
	byPeak := func(a, b *experiment.Process) int { return cmp.Compare(a.Placement.PeakMemory, b.Placement.PeakMemory) }
	least, most := slices.MinFunc(known, byPeak), slices.MaxFunc(known, byPeak)
	if len(placed) == 1 {
		return words.Bytes(most.Placement.PeakMemory)
	}
	text := fmt.Sprintf("%s (rank %d)", words.Bytes(most.Placement.PeakMemory), most.Rank)
	if least != most {
		text = fmt.Sprintf("%s (rank %d) to %s", words.Bytes(least.Placement.PeakMemory), least.Rank, text)
	}
	if len(known) < len(placed) {
		text += fmt.Sprintf(", of the %d that ended in order", len(known))
	}
	return text
}
