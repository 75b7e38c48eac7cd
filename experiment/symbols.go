package experiment

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/binary/symbolize"
	"github.com/waitall/waitall/internal/format/wire"
)

// A build is one executable or library, wherever each process found it.
type build struct {
	object symbolize.Object
	// known is the least that any log has learnt of it, if lacking says that one may learn more.
	known   symbolize.Detail
	lacking bool

	image   *symbolize.Image
	offered symbolize.Detail
	symbols map[uint64]symbol // of the addresses to look up
	problem error
}

// builds holds the builds of some logs by their identities.
type builds map[object]*build

func buildsOf(logs []*logFile) builds {
	all := builds{}
	// An object that is on a stack goes by the path at which it was mapped, and so comes first.
	for _, onStack := range []bool{true, false} {
		for _, l := range logs {
			for _, id := range slices.Sorted(maps.Keys(l.objects)) {
				if l.onStack[id] == onStack {
					all.add(l.objects[id])
				}
			}
		}
	}
	for _, l := range logs {
		for id, known := range l.lacking() {
			b := all[l.objects[id].identity()]
			if b.lacking {
				known = symbolize.Detail{Debug: min(known.Debug, b.known.Debug), Symbols: min(known.Symbols, b.known.Symbols)}
			}
			b.known, b.lacking = known, true
		}
	}
	return all
}

func (all builds) add(file object) {
	const mostCopies = 64 // Each rank may have run its own.
	switch b := all[file.identity()]; {
	case b == nil:
		all[file.identity()] = &build{
			object:  symbolize.Object{Path: file.path, BuildID: []byte(file.buildID), Size: file.size, ModTime: file.modTime},
			symbols: map[uint64]symbol{},
		}
	case file.path != b.object.Path && len(b.object.Copies) < mostCopies && !slices.Contains(b.object.Copies, file.path):
		b.object.Copies = append(b.object.Copies, file.path)
	}
}

// probe finds out what a search has to offer for the builds that lack something.
func (all builds) probe(search *symbolize.Search) (better bool) {
	lacking := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(b *build) bool { return !b.lacking })
	parallel.All(lacking, func(b *build) {
		b.offered = symbolize.NewImage(b.object, search).Offered()
	})
	return slices.ContainsFunc(lacking, func(b *build) bool { return b.offered.Exceeds(b.known) })
}

// guessDetails judges by its symbols what a log of format 1 does not say. That has no tail calls, and so is never whole.
func (l *logFile) guessDetails() {
	if l.header.Version != 1 || l.isSimulated() {
		return
	}
	l.guessed = map[uint64]symbolize.Detail{}
	for at, found := range l.symbols {
		detail := l.guessed[at.object]
		if found.worth() >= namedWithLine {
			detail.Debug = symbolize.PartDebug
		}
		l.guessed[at.object] = detail
	}
}

// lacking returns what is known of the objects of which better files could tell more.
func (l *logFile) lacking() map[uint64]symbolize.Detail {
	known := map[uint64]symbolize.Detail{}
	maps.Copy(known, l.guessed)
	maps.Copy(known, l.details)
	maps.DeleteFunc(known, func(id uint64, detail symbolize.Detail) bool {
		_, defined := l.objects[id]
		return !defined || detail.Debug >= symbolize.WholeDebug
	})
	return known
}

func (l *logFile) isSimulated() bool {
	return slices.ContainsFunc(l.streamKeys(), func(key streamKey) bool { return key.rank != wire.OwnRank })
}

// What a symbol can be worth.
const (
	nameless = iota
	namelessWithExtent
	named
	namedWithLine
)

func (s symbol) worth() int {
	switch {
	case len(s.levels) > 0 && s.levels[0].Line != 0:
		return namedWithLine
	case len(s.levels) > 0 && !strings.HasPrefix(s.levels[0].Function, symbolize.Nameless):
		return named
	case s.size != 0:
		return namelessWithExtent
	}
	return nameless
}

// A namer has read from the binaries what some logs lack.
type namer struct {
	builds builds
	tails  *tailFinder
	wanted map[*logFile]bool
}

// findNames reads the symbols that raw logs lack, each object once, and given a search, what better files tell of any log.
func findNames(logs []*logFile, manifest Manifest, later *Search) *namer {
	if later == nil {
		logs = slices.DeleteFunc(slices.Clone(logs), func(l *logFile) bool { return l.sealed })
	} else {
		withStacks(slices.DeleteFunc(slices.Clone(logs), func(l *logFile) bool { return l.header.Version != 1 }), (*logFile).guessDetails)
	}
	all, search := buildsOf(logs), later.withFiles(commandFiles(manifest))
	if later != nil {
		all.probe(search)
	}
	n := &namer{all, newTailFinder(all), map[*logFile]bool{}}
	withStacks(slices.DeleteFunc(slices.Clone(logs), func(l *logFile) bool { return l.sealed && len(all.improved(l)) == 0 }), func(l *logFile) {
		codes := all.toLookUp(l)
		for _, at := range codes {
			all[l.objects[at.object].identity()].symbols[at.address] = symbol{}
		}
		n.wanted[l] = len(codes) > 0 || len(all.improved(l)) > 0
	})
	parallel.All(slices.Collect(maps.Values(all)), func(b *build) {
		b.resolve(search)
	})
	return n
}

// addTo adds names, and notes of any problems, to a log within withStacks, and returns them as records.
func (n *namer) addTo(l *logFile) (records [][]byte) {
	if n.wanted[l] {
		records = slices.Concat(n.builds.takeSymbols(l, n.builds.toLookUp(l)), n.tails.addTo(l), n.builds.takeDetails(l))
		l.dropSolvedProblems()
	}
	return records
}

// commandFiles returns what the words of the command may name. A launcher that runs a copy of the program names the original.
func commandFiles(manifest Manifest) (paths []string) {
	for _, word := range manifest.Command {
		if filepath.IsAbs(word) {
			paths = append(paths, word)
			continue
		}
		paths = append(paths, filepath.Join(manifest.Directory, word))
		if path, err := exec.LookPath(word); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// improved returns the log's objects of which more is on offer.
func (all builds) improved(l *logFile) map[uint64]bool {
	better := map[uint64]bool{}
	for id, known := range l.lacking() {
		if all[l.objects[id].identity()].offered.Exceeds(known) {
			better[id] = true
		}
	}
	return better
}

// toLookUp returns the log's addresses that have no symbol, or of which more is on offer.
func (all builds) toLookUp(l *logFile) (codes []code) {
	better := all.improved(l)
	seen := map[code]bool{}
	for _, frame := range l.frames {
		if seen[frame.code] {
			continue
		}
		seen[frame.code] = true
		_, known := l.objects[frame.object]
		if _, resolved := l.symbols[frame.code]; known && (better[frame.object] || !resolved && !l.sealed) {
			codes = append(codes, frame.code)
		}
	}
	return codes
}

func (b *build) resolve(search *symbolize.Search) {
	if b.image = symbolize.NewImage(b.object, search); len(b.symbols) == 0 {
		return
	}
	addresses := slices.Sorted(maps.Keys(b.symbols))
	var symbols []symbolize.Symbol
	symbols, b.problem = b.image.Resolve(addresses)
	for i, found := range symbols {
		b.symbols[addresses[i]] = newSymbol(found)
	}
}

func newSymbol(found symbolize.Symbol) symbol {
	levels := make([]wire.Level, len(found.Frames))
	for i, f := range found.Frames {
		levels[i] = wire.Level{Function: f.Function, Linkage: f.Linkage, File: f.File, Line: f.Line, Origin: f.Origin.Source, Local: f.Origin.Local}
	}
	return symbol{found.Entry, found.Size, levels}
}

func (all builds) takeSymbols(l *logFile, codes []code) (records [][]byte) {
	noted := map[*build]bool{}
	for _, at := range codes {
		b := all[l.objects[at.object].identity()]
		records = append(records, l.takeSymbol(at, b.symbols[at.address])...)
		if b.problem != nil && !noted[b] {
			note := wire.Note{Kind: wire.NoteUnnamed, Text: unnamedNote + l.objects[at.object].path + ": " + b.problem.Error(), Object: at.object}
			noted[b], l.notes, records = true, append(l.notes, note), append(records, note.Record())
		}
	}
	return records
}

// takeSymbol keeps a symbol unless the log has as good a one, and then returns its record.
func (l *logFile) takeSymbol(at code, found symbol) [][]byte {
	old, had := l.symbols[at]
	if had && (found.worth() < old.worth() || slices.Equal(found.levels, old.levels)) {
		return nil
	}
	// A debug file alone cannot name the stubs of the procedure linkage table.
	if had && found.size == 0 && old.size != 0 {
		return nil
	}
	l.symbols[at] = found
	return [][]byte{wire.SymbolRecord(uint32(at.object), at.address, found.entry, found.size, found.levels)}
}

func (all builds) takeDetails(l *logFile) (records [][]byte) {
	for _, id := range slices.Sorted(maps.Keys(l.objects)) {
		old, had := l.details[id]
		if detail, read := all[l.objects[id].identity()].image.Detail(); read && (!had || detail.Exceeds(old)) {
			detail = symbolize.Detail{Debug: max(detail.Debug, old.Debug), Symbols: max(detail.Symbols, old.Symbols)}
			l.details[id], records = detail, append(records, wire.DetailRecord(uint32(id), uint64(detail.Debug), detail.Symbols))
		}
	}
	return records
}
