package verify

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// Cause is why an operation does not pair. Where several apply, the greatest is named.
type Cause uint8

// The causes.
const (
	Program Cause = iota
	Unseen
	Unmeasured
	Paused
	Running
	Killed
	Cut
	Damaged
)

var causeTexts = [...]struct{ name, meaning string }{
	Program:    {"program", "the recording of these ranks is whole, so this is a fault of the program."},
	Unseen:     {"unseen", "the other half is outside the job, or was a call that was not recorded."},
	Unmeasured: {"unmeasured", "the other half would be in a rank that was not measured."},
	Paused:     {"paused", "recording was off for a time, and the other half may have passed then."},
	Running:    {"running", "a rank has not recorded its end, and the other half may yet come."},
	Killed:     {"killed", "a rank was killed, crashed or aborted before it could finish; see -status."},
	Cut:        {"cut", "recording stopped before the program did."},
	Damaged:    {"damaged", "records are lost, and the other half may be among them."},
}

func (c Cause) String() string { return causeTexts[c].name }

// Meaning explains the cause in a sentence.
func (c Cause) Meaning() string { return causeTexts[c].meaning }

// causes knows how far each rank's recording can be trusted.
type causes struct {
	// byRank is keyed by job and rank. Under NoRank is the worst of the job.
	byRank    map[[2]int]Cause
	byProcess map[*experiment.Process]Cause
}

func newCauses(e *experiment.Experiment) causes {
	c := causes{map[[2]int]Cause{}, map[*experiment.Process]Cause{}}
	for _, p := range e.Processes {
		cause, anyRank := recordingLack(e, p), [2]int{p.Job, int(experiment.NoRank)}
		c.byProcess[p], c.byRank[[2]int{p.Job, int(p.Rank)}] = cause, cause
		c.byRank[anyRank] = max(c.byRank[anyRank], cause)
	}
	for job := range e.Jobs {
		for _, rank := range e.Jobs[job].Unmeasured {
			anyRank := [2]int{job, int(experiment.NoRank)}
			c.byRank[[2]int{job, int(rank)}], c.byRank[anyRank] = Unmeasured, max(c.byRank[anyRank], Unmeasured)
		}
	}
	return c
}

func recordingLack(e *experiment.Experiment, p *experiment.Process) Cause {
	switch fate := e.Fate(p); {
	case p.Stopped != "":
		return Cut
	case fate == experiment.Died, fate == experiment.Aborted:
		return Killed
	case fate == experiment.Running, fate == experiment.Unseen:
		return Running
	case len(p.Pauses) > 0:
		return Paused
	}
	return Program
}

// of blames the program only if the recordings of both ends are whole.
func (c causes) of(p *experiment.Process, loose *replay.Loose) Cause {
	if loose.Problem == replay.OtherHalfPaused {
		return Paused
	}
	cause := max(c.byProcess[p], c.byRank[[2]int{p.Job, int(loose.Peer)}])
	outside := loose.Peer == experiment.NoRank && (loose.Problem == replay.NeverReceived || loose.Problem == replay.MissingMember)
	// No program can receive what nobody sent.
	if loose.Problem == replay.NeverSent || loose.Problem == replay.SignalNeverGiven || outside {
		return max(cause, Unseen)
	}
	return cause
}
