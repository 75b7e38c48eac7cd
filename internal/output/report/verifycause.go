package report

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// looseCause is why an operation does not pair. Where several apply, the greatest is named.
type looseCause uint8

const (
	causeProgram looseCause = iota
	causeUnseen
	causeUnmeasured
	causePaused
	causeRunning
	causeKilled
	causeCut
	causeDamaged
)

var looseCauseTexts = [...]struct{ name, meaning string }{
	causeProgram:    {"program", "the recording of these ranks is whole, so this is a fault of the program."},
	causeUnseen:     {"unseen", "the other half is outside the job, or was a call that was not recorded."},
	causeUnmeasured: {"unmeasured", "the other half would be in a rank that was not measured."},
	causePaused:     {"paused", "recording was off for a time, and the other half may have passed then."},
	causeRunning:    {"running", "a rank has not recorded its end, and the other half may yet come."},
	causeKilled:     {"killed", "a rank was killed, crashed or aborted before it could finish; see -status."},
	causeCut:        {"cut", "recording stopped before the program did."},
	causeDamaged:    {"damaged", "records are lost, and the other half may be among them."},
}

// looseCauses knows how far each rank's recording can be trusted.
type looseCauses struct {
	damaged bool
	// byRank is keyed by job and rank. Under NoRank is the worst of the job.
	byRank    map[[2]int]looseCause
	byProcess map[*experiment.Process]looseCause
}

// newLooseCauses must follow the reading of the events, which may find damage.
func newLooseCauses(e *experiment.Experiment) looseCauses {
	c := looseCauses{len(e.Damage()) > 0, map[[2]int]looseCause{}, map[*experiment.Process]looseCause{}}
	for _, p := range e.Processes {
		cause, anyRank := recordingLack(e, p), [2]int{p.Job, int(experiment.NoRank)}
		c.byProcess[p], c.byRank[[2]int{p.Job, int(p.Rank)}] = cause, cause
		c.byRank[anyRank] = max(c.byRank[anyRank], cause)
	}
	for job := range e.Jobs {
		for _, rank := range e.Jobs[job].Unmeasured {
			anyRank := [2]int{job, int(experiment.NoRank)}
			c.byRank[[2]int{job, int(rank)}], c.byRank[anyRank] = causeUnmeasured, max(c.byRank[anyRank], causeUnmeasured)
		}
	}
	return c
}

func recordingLack(e *experiment.Experiment, p *experiment.Process) looseCause {
	switch fate := e.Fate(p); {
	case p.Stopped != "":
		return causeCut
	case fate == experiment.Died, fate == experiment.Aborted:
		return causeKilled
	case fate == experiment.Running, fate == experiment.Unseen:
		return causeRunning
	case len(p.Pauses) > 0:
		return causePaused
	}
	return causeProgram
}

// of blames the program only if the recordings of both ends are whole.
func (c looseCauses) of(p *experiment.Process, loose trace.Loose) looseCause {
	if loose.Problem == trace.OtherHalfPaused {
		return causePaused
	}
	if c.damaged {
		return causeDamaged
	}
	cause := max(c.byProcess[p], c.byRank[[2]int{p.Job, int(loose.Peer)}])
	outside := loose.Peer == experiment.NoRank && (loose.Problem == trace.NeverReceived || loose.Problem == trace.MissingMember)
	// No program can receive what nobody sent.
	if loose.Problem == trace.NeverSent || outside {
		return max(cause, causeUnseen)
	}
	return cause
}
