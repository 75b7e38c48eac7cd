package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Side is what one experiment or group argument stands for.
type Side struct {
	Name string
	Subject
}

// Unlike words the ways, other than their programs, in which two sides were not run alike.
func Unlike(base, next Side) []string {
	var remarks []string
	differ := func(what, from, to string) {
		if from != to {
			remarks = append(remarks, fmt.Sprintf("the runs differ in %s: %s in %s, %s in %s", what, from, base.Name, to, next.Name))
		}
	}
	differ("number of experiments", strconv.Itoa(len(base.Subject)), strconv.Itoa(len(next.Subject)))
	from, to := base.conditions(), next.conditions()
	for i, name := range conditionNames {
		if from[i] != "" && to[i] != "" {
			differ(name, from[i], to[i])
		}
	}
	return remarks
}

var conditionNames = [...]string{
	"rank count", "runtime", "broadcast algorithm", "allreduce algorithm", "what was recorded",
	"performance variables", "recording window", "pausing", "size limit", "completeness",
}

// conditions gives the runs' distinct values for each of conditionNames, or nothing where one does not apply.
func (s Side) conditions() (conditions [len(conditionNames)]string) {
	var values [len(conditionNames)][]string
	either := func(is bool, yes, no string) string { return map[bool]string{true: yes, false: no}[is] }
	for _, run := range s.Subject {
		settings := run.Manifest.Settings
		var bcast, allreduce string
		if network := settings.Simulated; network != nil {
			bcast, allreduce = network.Bcast, network.Allreduce
		}
		for i, value := range [len(conditionNames)]string{
			jobSizes(run.Experiment), runtimeOf(run.Experiment), bcast, allreduce, cmp.Or(recorded(settings), "nothing"),
			either(settings.Variables, "on", "off"),
			fmt.Sprintf("%v to %s", settings.WindowStart, either(settings.WindowEnd == 0, "the end", settings.WindowEnd.String())),
			either(settings.StartPaused || pauses(run.Experiment) != "", "paused", "never paused"),
			either(settings.Limit == 0, "none", fmt.Sprintf("%d bytes", settings.Limit)),
			either(run.Incomplete() == nil && len(run.Damage()) == 0, "complete", "incomplete"),
		} {
			values[i] = append(values[i], value)
		}
	}
	for i, all := range values {
		slices.Sort(all)
		conditions[i] = strings.Join(slices.Compact(all), " and ")
	}
	return conditions
}
