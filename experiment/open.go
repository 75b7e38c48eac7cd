package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// Open reads an experiment's manifest and definitions. It fails only if path is no experiment
// that this package can read; damaged files are reported in Warnings and by Damage. An unsealed
// experiment is read as it stands, with symbols from the binaries.
func Open(path string) (*Experiment, error) { return openWith(path, nil, false) }

// WithMachineView returns the experiment with its stacks as the processor had them, or else as their authors think
// of them, which is how Open gives them. Unless that is e itself, it is a fresh reading, with other StackIDs.
func (e *Experiment) WithMachineView(machine bool) (*Experiment, error) {
	if machine == e.MachineView {
		return e, nil
	}
	return openWith(e.Path, e.search, machine)
}

func openWith(path string, search *Search, machine bool) (*Experiment, error) {
	manifest, manifestErr := readManifest(path)
	if manifestErr != nil && !errors.As(manifestErr, new(manifestDamage)) {
		return nil, manifestErr
	}
	paths, err := listLogs(path)
	if err != nil {
		return nil, errors.Join(manifestErr, err)
	}
	e := &Experiment{Path: path, Manifest: manifest, Sealed: true, MachineView: machine, search: search, damage: map[string]error{}}
	logs := e.readable(paths)
	if manifestErr != nil {
		if len(logs) == 0 {
			return nil, fmt.Errorf("%s is not an experiment: no log can be read, and %w", path, manifestErr)
		}
		e.distrustManifest(manifestErr)
	}
	logs = e.ownLogs(logs)
	for _, name := range e.Manifest.Logs {
		if paths[name] == "" && !e.salvaged {
			e.lose(fmt.Errorf("%s is missing", filepath.Join(path, logsFolder, name+sealedSuffix)))
		}
	}
	e.UsedMPI = slices.ContainsFunc(logs, func(l *logFile) bool { return l.rank != nil })
	if e.salvaged {
		e.salvageManifest(logs)
	}
	e.loseDamageOf(logs) // It decides whether a rank without a log is lost.
	e.addProcesses(logs)
	SpellAlike(e)
	if e.salvaged {
		e.salvageInterval()
	}
	if assumed := e.Manifest.Assumed(); assumed != "" {
		e.Warnings = append(e.Warnings, "its times are predicted, assuming "+assumed)
	}
	e.warnOfGaps()
	if slices.ContainsFunc(logs, func(l *logFile) bool { return !l.sealed }) {
		e.Warnings = append(e.Warnings, uncheckedWarning)
	}
	e.loseDamageOf(logs)
	for _, err := range e.Damage() {
		e.Warnings = append(e.Warnings, err.Error())
	}
	e.Warnings = distinct(e.Warnings)
	return e, nil
}

func (e *Experiment) loseDamageOf(logs []*logFile) {
	for _, l := range logs {
		for _, err := range l.damage {
			e.lose(err)
		}
	}
}

const uncheckedWarning = "the logs are not sealed, so they are unchecked: a changed byte could go unnoticed"

// readable reads the logs, and returns those of which something is left.
func (e *Experiment) readable(paths map[string]string) (logs []*logFile) {
	for _, l := range readLogs(slices.Sorted(maps.Values(paths))) {
		if !l.sealed && errors.Is(l.unreadable, fs.ErrNotExist) {
			l = readLog(sealedPath(l.path)) // It has been sealed since the listing.
		}
		l = cmp.Or(l.outgrown(), l)
		e.Sealed = e.Sealed && l.sealed
		switch {
		case l.unreadable != nil:
			e.lose(l.unreadable)
		case len(l.damage) > 0 && l.pid == 0 && l.rank == nil && l.frameIDs.count+l.siteIDs.count == 0:
			for _, err := range l.damage {
				e.lose(err)
			}
			e.lose(fmt.Errorf("%s: none of it can be read, for its definitions are lost", l.path))
		default:
			logs = append(logs, l)
		}
	}
	return logs
}

func distinct(lines []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(line string) bool {
		repeated := seen[line]
		seen[line] = true
		return repeated
	})
}

func (e *Experiment) addProcesses(all []*logFile) {
	e.notes = map[wire.NoteKind][]string{}
	for _, l := range all {
		l.readStoredNames()
	}
	names := findNames(all, e.Manifest, e.search)
	own, owners := ownTimelines(all), findOwners(all)
	isRank := func(l *logFile) bool { return l.rank != nil || !e.UsedMPI }
	starts := alignClocks(all, func(l *logFile) bool { return isRank(l) || owners[l] != nil })
	all = slices.SortedStableFunc(slices.Values(all), func(a, b *logFile) int { return cmp.Compare(starts[a], starts[b]) })
	logs := slices.DeleteFunc(slices.Clone(all), func(l *logFile) bool { return !isRank(l) })
	places := e.placeInJobs(logs)
	logs = slices.DeleteFunc(logs, func(l *logFile) bool { _, placed := places[l]; return !placed })
	slices.SortStableFunc(logs, func(a, b *logFile) int {
		return cmp.Or(cmp.Compare(places[a].job, places[b].job), cmp.Compare(places[a].rank, places[b].rank))
	})
	patterns := idPatterns{}
	stacks, comms := newStackInterner(&e.stacks, e.MachineView), newCommInterner(e, membersAllowed(storedBytes(logs)), patterns)
	add := func(l *logFile, place placement) *Process {
		from := &source{experiment: e, path: l.path, sealed: l.sealed, timeline: newTimeline(l.readings, starts[l]), ownTimeline: own[l]}
		names.addTo(l)
		frames, sites := stacks.add(l, place.rank == NoRank)
		from.frames, from.sites = newIDTable(frames, patterns), newIDTable(sites, patterns)
		process := l.process(place)
		process.addTimes(l, starts[l], &from.timeline)
		process.Neighbours = map[CommID][]Rank{}
		if isRank(l) {
			process.Neighbours = comms.add(l, place.job, from)
		}
		e.addStreams(l, process, from, isRank(l))
		for _, note := range l.notes {
			e.addNote(note)
		}
		return process
	}
	ranks := map[*logFile]*Process{}
	withStacks(logs, func(l *logFile) {
		ranks[l] = add(l, places[l])
		e.Processes = append(e.Processes, ranks[l])
	})
	withStacks(slices.DeleteFunc(slices.Clone(all), isRank), func(l *logFile) {
		if owner := ranks[owners[l]]; owner != nil {
			owner.adopt(add(l, places[owners[l]]))
		} else {
			e.Others = append(e.Others, add(l, placement{-1, NoRank}))
		}
	})
	e.builds = buildsOf(all)
}

// adopt makes a process one of the rank's children.
func (p *Process) adopt(child *Process) {
	p.threads = max(p.threads, 1)
	for _, stream := range child.Streams {
		stream.Thread += p.threads
	}
	p.Children, p.threads = append(p.Children, child), p.threads+child.threads
}

func (l *logFile) process(place placement) *Process {
	process := &Process{
		Log: l.path, Host: l.host, Clock: l.clock, Program: l.program, PID: l.pid, Parent: l.parent,
		Job: place.job, Rank: place.rank, Exited: l.exited, Variables: l.variables, Inside: l.inside,
		Watched: l.watched, Placement: l.placement, OpenMP: l.openMP, Format: int(l.header.Version),
		failed: slices.ContainsFunc(l.notes, func(n wire.Note) bool { return n.Kind == wire.NoteFailure }),
		cpu:    time.Duration(l.usage.cpu), sampled: time.Duration(l.usage.sampled),
	}
	switch l.header.Stop {
	case 0:
	case wire.StopLimit:
		process.Stopped = "size limit"
	case wire.StopWrite:
		process.Stopped = "write error"
		if l.header.StopErrno != 0 {
			process.Stopped += ": " + syscall.Errno(l.header.StopErrno).Error()
		}
	case wire.StopMemory:
		process.Stopped = "out of memory"
	default:
		process.Stopped = fmt.Sprintf("reason %d", l.header.Stop)
	}
	return process
}

func (p *Process) addTimes(l *logFile, start time.Duration, t *timeline) {
	p.Start = start
	if p.Exited {
		p.End = t.at(l.exitTime)
	}
	if p.Stopped != "" {
		p.StoppedAt = max(t.at(l.header.StopTime), start)
	}
	paused := false
	for _, m := range l.marks {
		switch {
		case m.what == wire.MarkFinalized:
			p.Finalized = true
		case m.what == wire.MarkRestarted:
			p.Finalized = false
		case m.what == wire.MarkPause && !paused:
			p.Pauses, paused = append(p.Pauses, Span{Start: t.at(m.time)}), true
		case m.what == wire.MarkResume && paused:
			p.Pauses[len(p.Pauses)-1].End, paused = t.at(m.time), false
		}
	}
}

func (e *Experiment) addStreams(l *logFile, process *Process, from *source, isRank bool) {
	for _, key := range l.streamKeys() {
		if key.lane == wire.LaneDefinitions || key.lane == wire.LaneCalls && !isRank {
			continue
		}
		stream := &Stream{
			Process: process, Rank: Rank(key.rank), Thread: int(key.thread), TID: l.tids[uint64(key.thread)],
			Samples: key.lane == wire.LaneSamples, source: from, key: key, chunks: l.streams[key],
		}
		if key.rank == wire.OwnRank || !isRank {
			stream.Rank = process.Rank
		} else if size := e.Jobs[process.Job].Size; int(stream.Rank) >= size {
			l.lose("%v were skipped, as the job has %d ranks", key, size)
			continue
		}
		// Once recording has stopped, the end of a call goes unrecorded too.
		if process.Stopped == "" {
			stream.Unfinished = from.unfinished(stream.chunks[len(stream.chunks)-1].header)
		}
		process.Streams, process.threads = append(process.Streams, stream), max(process.threads, stream.Thread)
	}
}

func inCall(header *wire.ChunkHeader) bool {
	return header != nil && header.Lane == wire.LaneCalls && header.CallAt == header.Used+1
}

func (s *source) unfinished(header *wire.ChunkHeader) *Unfinished {
	if !inCall(header) || s.site(uint64(header.CallSite)) == 0 {
		return nil
	}
	call := &Unfinished{
		Stack: s.site(uint64(header.CallSite)), Start: s.timeline.at(header.CallStart),
		Peer: NoRank, Tag: max(header.CallTag, AnyTag),
	}
	// The call's arguments were not yet checked by MPI, so a peer may well be out of range.
	comm := s.comm(uint64(header.CallComm))
	if call.Comm = comm.id; header.CallPeer >= 0 && int(header.CallPeer) < len(comm.peers) {
		call.Peer = comm.peers[header.CallPeer]
	}
	return call
}
