package findings

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/status"
	"github.com/waitall/waitall/internal/base/words"
)

const stoppedKind = "stopped"

// A stand is the ranks that were last seen doing the same.
type stand struct {
	text   string
	caller string
	ranks  map[experiment.Rank]bool
	// awaits has, for each rank that waits for certain others, those.
	awaits map[experiment.Rank]map[experiment.Rank]bool
	// inMPI is set if they wait in a call or a loop of polls, for at least length.
	inMPI  bool
	length time.Duration
}

// FirstBroken returns the index of the first process that hung or died, or -1.
func FirstBroken(e *experiment.Experiment) int {
	return slices.IndexFunc(e.Processes, func(p *experiment.Process) bool {
		return e.Fate(p) != experiment.Finished && e.Fate(p) != experiment.Stopped
	})
}

// stopped says of a job that hung or died where its ranks stood, and who waited for whom.
func (x *examination) stopped(ctx context.Context) error {
	const mostListed = 6
	broken := FirstBroken(x.Experiment)
	if broken < 0 {
		return nil
	}
	e, threads, err := status.Of(ctx, x.Run)
	if err != nil {
		return err
	}
	c := x.code
	if e != x.Experiment {
		again := run.New(e)
		again.View = x.View
		c = newCode(again)
	}
	threads = slices.DeleteFunc(threads, func(t status.Thread) bool { return t.Job != x.Processes[broken].Job || t.State == status.Unmeasured })
	stands := findStands(e, c, threads)
	f := Finding{Kind: stoppedKind, Commands: "-status", Text: "The job did not finish (" + strings.Join(e.Incomplete(), "; ") + ")"}
	for _, s := range stands[:min(len(stands), mostListed)] {
		f.Evidence = append(f.Evidence, s.String())
	}
	if len(stands) > mostListed {
		f.Evidence = append(f.Evidence, fmt.Sprintf("The other ranks stand at %s.", counted(len(stands)-mostListed, "more place")))
	}
	if len(stands) > 0 {
		f.Subject = stands[0].caller
		judgeStands(&f, stands, x.Fate(x.Processes[broken]) == experiment.Failed)
	}
	x.found = append(x.found, f)
	return nil
}

// findStands puts first those that wait for no one, and among them those that others wait for.
func findStands(e *experiment.Experiment, c *code, threads []status.Thread) (stands []*stand) {
	byText, awaited := map[string]*stand{}, map[experiment.Rank]bool{}
	for _, t := range threads {
		next := describe(e, c, t)
		if byText[next.text] == nil {
			byText[next.text], stands = next, append(stands, next)
		}
		s := byText[next.text]
		s.ranks[t.Rank], s.length = true, min(s.length, t.Length)
		peers := map[experiment.Rank]bool{}
		if t.HasPeer {
			peers[t.Call.Peer] = true
		}
		for _, op := range t.Open {
			if op.Kind != experiment.OpCollective {
				peers[op.Peer] = true
			}
		}
		if delete(peers, experiment.NoRank); len(peers) > 0 && s.inMPI {
			maps.Copy(peers, s.awaits[t.Rank])
			maps.Copy(awaited, peers)
			s.awaits[t.Rank] = peers
		}
	}
	order := func(s *stand) int {
		switch {
		case s.inMPI:
			return 2
		case slices.ContainsFunc(sorted(s.ranks), func(rank experiment.Rank) bool { return awaited[rank] }):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(stands, func(a, b *stand) int { return order(a) - order(b) })
	return stands
}

func describe(e *experiment.Experiment, c *code, t status.Thread) *stand {
	s := &stand{ranks: map[experiment.Rank]bool{}, awaits: map[experiment.Rank]map[experiment.Rank]bool{}, length: t.Length}
	at := func(stack experiment.StackID, preposition string) string {
		if l := c.paths[stack]; l != nil {
			s.caller = l.name
			return preposition + c.place(l.frame)
		}
		return ""
	}
	call := replay.Function(e, t.Stack)
	switch {
	case t.State == status.Missing:
		s.text = "left no log"
	case t.State == status.Finished:
		s.text = "finished"
	case t.State == status.InCall:
		s.text, s.inMPI = "in "+call+at(t.Stack, ", called from "), call != "MPI_Abort" && call != "MPI_Finalize"
	case t.State == status.Polling:
		s.text, s.inMPI = "polling with "+call+at(t.Stack, ", called from "), true
	case t.State != status.Outside:
		s.text = "not being recorded"
	case t.Sampled != 0:
		s.text = "outside MPI" + at(t.Sampled, ", last seen in ")
	case call != "":
		s.text = "outside MPI, after " + call + at(t.Stack, " in ")
	default:
		s.text = "outside MPI"
	}
	return s
}

func (s *stand) String() string {
	who := words.Ranks(sorted(s.ranks))
	text := strings.ToUpper(who[:1]) + who[1:] + ": " + s.text
	if s.inMPI && s.length > 0 {
		text += ", for " + words.Duration(s.length)
	}
	return text + s.whom() + "."
}

// whom says who waits for whom, rank by rank unless all wait for the same.
func (s *stand) whom() string {
	const mostListed = 4
	var pairs []string
	peers := map[string]bool{}
	for _, rank := range slices.Sorted(maps.Keys(s.awaits)) {
		own := words.Ranks(sorted(s.awaits[rank]))
		if peers[own] = true; len(pairs) < mostListed {
			pairs = append(pairs, fmt.Sprintf("rank %d waits for %s", rank, own))
		}
	}
	switch {
	case len(pairs) == 0:
		return ""
	case len(peers) == 1 && len(s.awaits) == len(s.ranks):
		return ", waiting for " + slices.Collect(maps.Keys(peers))[0]
	case len(s.awaits) > mostListed:
		pairs = append(pairs, "and so on")
	}
	return "; " + strings.Join(pairs, ", ")
}

// judgeStands names the ranks to look at. A job that is killed at work may also be caught with all its ranks in MPI.
func judgeStands(f *Finding, stands []*stand, failed bool) {
	const stuck = time.Second
	first := stands[0]
	hung := func(s *stand) bool { return s.inMPI && (failed || s.length >= stuck) }
	switch who := words.Ranks(sorted(first.ranks)); {
	case first.inMPI && !slices.ContainsFunc(stands, func(s *stand) bool { return !hung(s) }):
		f.Text += ": every rank waits in MPI for another, which is probably a deadlock"
		f.Advice = "Make these calls match: check their order, peers, tags and communicators, or post the receives before the sends."
	case !first.inMPI && slices.ContainsFunc(stands, func(s *stand) bool { return s.inMPI }):
		f.Text += fmt.Sprintf(": other ranks wait in MPI, probably for %s", who)
		f.Advice = fmt.Sprintf("Find out why %s went no further, from the job's error output or a debugger there.", who)
	default:
		f.Advice = "See the job's error output, and its limits of time and memory, for what ended it."
	}
}

func sorted(ranks map[experiment.Rank]bool) []experiment.Rank { return slices.Sorted(maps.Keys(ranks)) }
