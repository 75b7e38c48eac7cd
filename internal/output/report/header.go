package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
)

// Header is the table of the Facts.
func Header(subject Subject) *table.Table {
	t := &table.Table{Columns: []table.Column{nameColumn, {Key: "value", Title: "Value"}}, Prose: true}
	for _, fact := range Facts(subject) {
		t.Add(fact.Name, fact.Value)
	}
	return t
}

// Fact is one thing that is said of a run.
type Fact struct{ Name, Value string }

// Facts says what each run was and how it was recorded.
func Facts(subject Subject) (facts []Fact) {
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, Fact{name, value})
		}
	}
	for _, run := range subject {
		m := run.Manifest
		add("Experiment", run.Path)
		for _, p := range m.Predicted {
			add("Predicted", "from "+p.From+", assuming "+p.Assumed)
		}
		for _, note := range m.Notes {
			add("Note", note)
		}
		add("Command", words.Shell(m.Command...))
		add("Directory", m.Directory)
		add("Hosts", hosts(run.Experiment))
		add("Ranks", jobSizes(run.Experiment))
		for _, fact := range placementFacts(run.Experiment) {
			add(fact.Name, fact.Value)
		}
		add("Outside the ranks", outsiders(run.Experiment))
		add("Runtime", runtimeOf(run.Experiment))
		if network := m.Settings.Simulated; network != nil {
			add("Broadcast", network.Bcast)
			add("Allreduce", network.Allreduce)
			add("Times", "simulated, except Started and Ended")
		}
		add("Recorded", recorded(m.Settings))
		add("Started", m.Started.Format(time.RFC3339))
		add("Ended", ending(m))
		add("Incomplete", strings.Join(run.Incomplete(), "; "))
		add("Paused", pauses(run.Experiment))
		add("Collector", m.Version)
	}
	return facts
}

func hosts(e *experiment.Experiment) string {
	return someOf(e.Processes, func(p *experiment.Process) string { return p.Host })
}

// outsiders names the programs that took CPU time outside the ranks.
func outsiders(e *experiment.Experiment) string {
	sampled := slices.DeleteFunc(slices.Clone(e.Others), func(p *experiment.Process) bool { return len(p.Streams) == 0 })
	return someOf(sampled, func(p *experiment.Process) string { return filepath.Base(p.Program) })
}

// someOf lists the first few of the distinct names.
func someOf(processes []*experiment.Process, nameOf func(*experiment.Process) string) string {
	const mostListed = 8
	seen := map[string]bool{}
	for _, process := range processes {
		seen[nameOf(process)] = true
	}
	names := slices.Sorted(maps.Keys(seen))
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}

func runtimeOf(e *experiment.Experiment) string {
	if network := e.Manifest.Settings.Simulated; network != nil {
		return fmt.Sprintf("simulated, latency %v, bandwidth %g GB/s", network.Latency, network.Bandwidth/1e9)
	}
	if !e.UsedMPI || len(e.Jobs) == 0 {
		return "no MPI"
	}
	first, _, _ := strings.Cut(e.Jobs[0].Library, "\n")
	return strings.Join(strings.Fields(first), " ")
}

func recorded(s experiment.Settings) string {
	var parts []string
	if s.MPI {
		parts = append(parts, "MPI calls")
	}
	if s.Inside {
		parts = append(parts, "messages inside collectives")
	}
	if s.Interval > 0 {
		parts = append(parts, fmt.Sprintf("clock samples every %v", s.Interval))
	}
	return strings.Join(parts, ", ")
}

func ending(m experiment.Manifest) string {
	if m.End == nil {
		return "not recorded"
	}
	after := m.End.Time.Sub(m.Started).Round(time.Millisecond)
	if m.End.Signal != "" {
		return fmt.Sprintf("after %v, by signal %s", after, m.End.Signal)
	}
	return fmt.Sprintf("after %v, with status %d", after, m.End.ExitStatus)
}

// pauses gives the pauses of the first rank that has any, since those of the others are seldom far off.
func pauses(e *experiment.Experiment) string {
	const mostListed = 4
	paused := slices.DeleteFunc(slices.Clone(e.Processes), func(p *experiment.Process) bool { return len(p.Pauses) == 0 })
	if len(paused) == 0 {
		return ""
	}
	var spans []string
	first := paused[0]
	for _, pause := range first.Pauses[:min(len(first.Pauses), mostListed)] {
		spans = append(spans, pause.String())
	}
	if more := len(first.Pauses) - mostListed; more > 0 {
		spans = append(spans, fmt.Sprintf("and %d more times", more))
	}
	return fmt.Sprintf("%d of %d processes; rank %d %s", len(paused), len(e.Processes), first.Rank, strings.Join(spans, ", "))
}

// jobSizes words the ranks of a run, which a script or MPI_Comm_spawn may have spread over several jobs.
func jobSizes(e *experiment.Experiment) string {
	jobs := e.Jobs
	if !e.UsedMPI && len(jobs) > 1 {
		return fmt.Sprintf("1, of %d processes", len(jobs))
	}
	sizes := make([]string, len(jobs))
	for i, job := range jobs {
		sizes[i] = strconv.Itoa(job.Size)
	}
	switch len(jobs) {
	case 0:
		return "none seen"
	case 1:
		return sizes[0]
	}
	return fmt.Sprintf("%s, in %d jobs", strings.Join(sizes, " + "), len(jobs))
}
