package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// ownLogs leaves out logs of other experiments, and copies. If every sealed log is of another
// experiment, the manifest is the stranger.
func (e *Experiment) ownLogs(logs []*logFile) []*logFile {
	foreign := func(l *logFile) bool { return l.owner != 0 && l.owner != e.Manifest.ID }
	switch {
	case e.salvaged || !slices.ContainsFunc(logs, foreign):
	case !slices.ContainsFunc(logs, func(l *logFile) bool { return l.owner == e.Manifest.ID }):
		e.Manifest = Manifest{}
		e.distrustManifest(fmt.Errorf("the %s and the logs of %s are of different experiments", manifestName, e.Path))
	default:
		logs = slices.DeleteFunc(logs, func(l *logFile) bool {
			if foreign(l) {
				e.lose(fmt.Errorf("%s is of another experiment, and was skipped", l.path))
			}
			return foreign(l)
		})
	}
	return e.withoutCopies(logs)
}

func (e *Experiment) withoutCopies(logs []*logFile) []*logFile {
	type identity struct {
		host  string
		pid   int
		start clockReading
		rank  rankRecord
	}
	originals := map[identity]string{}
	return slices.DeleteFunc(logs, func(l *logFile) bool {
		if len(l.readings) == 0 {
			return false
		}
		process := identity{l.host, l.pid, l.readings[0], *cmp.Or(l.rank, &rankRecord{})}
		original, copied := originals[process]
		if copied {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s is of the same process as %s, and was skipped", l.path, original))
		} else {
			originals[process] = l.path
		}
		return copied
	})
}

func (e *Experiment) distrustManifest(cause error) {
	e.salvaged = true
	e.lose(fmt.Errorf("%w; the logs are reported, but the command, its settings and its end are uncertain", cause))
}

// salvageManifest makes the manifest allow for all that the logs hold, so that none of it is hidden.
// It must precede alignClocks and placeInJobs.
func (e *Experiment) salvageManifest(logs []*logFile) {
	m := &e.Manifest
	m.Format = wire.Version
	for _, l := range logs {
		if len(m.Command) == 0 && (l.rank != nil || !e.UsedMPI) {
			m.Command = []string{l.program}
		}
		if m.Started.IsZero() && len(l.readings) > 0 {
			m.Started = time.Unix(0, int64(l.readings[0].real))
		}
		m.Settings.Inside = m.Settings.Inside || l.inside != nil
		m.Settings.Variables = m.Settings.Variables || len(l.variables) > 0
		for key := range l.streams {
			m.Settings.MPI = m.Settings.MPI || key.lane == wire.LaneCalls
			if key.rank != wire.OwnRank && m.Settings.Simulated == nil {
				m.Settings.Simulated = &Network{}
			}
		}
	}
}

// salvageInterval takes the CPU time of a sample for the interval, if the manifest gives none.
func (e *Experiment) salvageInterval() {
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			if cursor := stream.Events(); e.Manifest.Settings.Interval <= 0 && stream.Samples && cursor.Next() {
				e.Manifest.Settings.Interval = cursor.Event().Busy
			}
		}
	}
}
