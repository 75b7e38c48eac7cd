package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// LogError is damage in one log.
type LogError struct {
	// Log is the path of the file.
	Log string
	Err error
}

func (e *LogError) Error() string { return e.Log + ": " + e.Err.Error() }

func (e *LogError) Unwrap() error { return e.Err }

// lostChunks is the chunks of one log that were lost in the same way.
type lostChunks struct {
	log    string
	cause  error
	chunks map[chunkKey]bool
}

type chunkKey struct {
	stream   streamKey
	sequence uint32
}

func (k chunkKey) compare(other chunkKey) int {
	return slices.Compare(
		[]int64{int64(k.stream.rank), int64(k.stream.thread), int64(k.stream.lane), int64(k.sequence)},
		[]int64{int64(other.stream.rank), int64(other.stream.thread), int64(other.stream.lane), int64(other.sequence)})
}

func (l *lostChunks) error() error {
	first, more := slices.MinFunc(slices.Collect(maps.Keys(l.chunks)), chunkKey.compare), ""
	if len(l.chunks) > 1 {
		more = fmt.Sprintf(", and %d more", len(l.chunks)-1)
	}
	return &LogError{l.log, fmt.Errorf("chunk %d of %v%s: %w", first.sequence, first.stream, more, l.cause)}
}

// Damage returns what is known to be lost, in a stable order, each error naming its file or
// ranks; that of one log is a *LogError. It holds what Open found, and grows as cursors find more.
func (e *Experiment) Damage() []error {
	e.mu.Lock()
	defer e.mu.Unlock()
	damage := slices.Collect(maps.Values(e.damage))
	for _, lost := range e.lostChunks {
		damage = append(damage, lost.error())
	}
	slices.SortFunc(damage, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return damage
}

func (e *Experiment) lose(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.damage[err.Error()] = err
}

func (e *Experiment) loseChunk(log string, chunk chunkKey, cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := [2]string{log, cause.Error()}
	if e.lostChunks == nil {
		e.lostChunks = map[[2]string]*lostChunks{}
	}
	if e.lostChunks[key] == nil {
		e.lostChunks[key] = &lostChunks{log, cause, map[chunkKey]bool{}}
	}
	e.lostChunks[key].chunks[chunk] = true
}

// warnOfGaps says, once for all processes, which parts of the run the recorders did not see.
func (e *Experiment) warnOfGaps() {
	e.warnOfStops()
	if paused := e.processesWhere(func(p *Process) bool { return len(p.Pauses) > 0 }); paused != nil {
		when := fmt.Sprintf("%d times", len(paused[0].Pauses))
		if pauses := paused[0].Pauses; len(pauses) == 1 {
			when = pauses[0].String()
		}
		e.Warnings = append(e.Warnings, fmt.Sprintf("recording was paused in %s (first there: %s), by MPI_Pcontrol or by collect's -y or -t, "+
			"so the calls and CPU time of the pauses are missing", e.nameProcesses(paused), when))
	}
	if short := e.processesWhere((*Process).lacksSamples); short != nil {
		var counted, missing time.Duration
		for _, p := range short {
			counted, missing = counted+p.cpu, missing+p.cpu-p.sampled
		}
		e.addNote(wire.Note{Kind: wire.NoteSampling, Text: fmt.Sprintf(wire.SamplingNote+"of the %v that the kernel counted for %s, %v is in no sample, "+
			"as when threads are made without the C library", counted.Round(time.Millisecond), e.nameProcesses(short), missing.Round(time.Millisecond))})
	}
}

func (e *Experiment) warnOfStops() {
	stopped := e.processesWhere(func(p *Process) bool { return p.Stopped != "" })
	for len(stopped) > 0 {
		first, before, more := stopped[0], len(stopped), ""
		stopped = slices.DeleteFunc(stopped, func(p *Process) bool { return p.Stopped == first.Stopped })
		if others := before - len(stopped) - 1; others > 0 {
			more = fmt.Sprintf("; likewise in %d more of the logs", others)
		}
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s: recording stopped after %v (%s), so later events are missing%s",
			first.Log, first.StoppedAt.Round(time.Millisecond), first.Stopped, more))
	}
}

// lacksSamples reports whether the kernel counted much more CPU time than the samples weigh.
func (p *Process) lacksSamples() bool {
	const leastMissing, leastShare = 50 * time.Millisecond, 20
	return p.Stopped == "" && p.cpu-p.sampled > max(leastMissing, p.cpu/leastShare)
}

// processesWhere returns the processes of every kind that pass a test, ranks first.
func (e *Experiment) processesWhere(passes func(*Process) bool) (found []*Process) {
	for _, p := range e.Processes {
		found = append(append(found, p), p.Children...)
	}
	if found = slices.DeleteFunc(append(found, e.Others...), func(p *Process) bool { return !passes(p) }); len(found) == 0 {
		return nil
	}
	return found
}

// nameProcesses names the ranks of the first process's job, and counts the other processes.
func (e *Experiment) nameProcesses(processes []*Process) string {
	first, ranks, others := processes[0], map[int]bool{}, 0
	name := first.Program
	for _, p := range processes {
		if p.Job == first.Job && p.Job >= 0 {
			ranks[int(p.Rank)] = true
		} else if p != first {
			others++
		}
	}
	if len(ranks) > 0 && e.UsedMPI {
		name = e.nameRanks(first.Job, ranks)
	}
	if others > 0 {
		name += fmt.Sprintf(" and %d more of the processes", others)
	}
	return name
}

// String words the span, as in "from 1.5s to the end".
func (s Span) String() string {
	end := "the end"
	if s.End != 0 {
		end = s.End.Round(time.Millisecond).String()
	}
	return fmt.Sprintf("from %v to %s", s.Start.Round(time.Millisecond), end)
}
