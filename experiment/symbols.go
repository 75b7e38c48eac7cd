package experiment

import (
	"maps"
	"slices"

	"github.com/waitall/waitall/internal/symbolize"
	"github.com/waitall/waitall/internal/wire"
)

// A lookup is the addresses of one object that have no symbol yet, across logs.
type lookup struct {
	object  object
	symbols map[uint64]symbol
	problem error
}

// resolveSymbols reads from the binaries the symbols that raw logs lack, each object once. It
// adds them, and notes of any problems, to the logs in memory, and returns them as records.
func resolveSymbols(logs []*logFile) map[*logFile][][]byte {
	lookups := map[object]*lookup{}
	unresolved := map[*logFile][]code{}
	for _, l := range logs {
		for _, frame := range l.frames {
			file, known := l.objects[frame.object]
			if _, resolved := l.symbols[frame.code]; resolved || !known || l.sealed {
				continue
			}
			if lookups[file] == nil {
				lookups[file] = &lookup{object: file, symbols: map[uint64]symbol{}}
			}
			lookups[file].symbols[frame.address], l.symbols[frame.code] = symbol{}, symbol{}
			unresolved[l] = append(unresolved[l], frame.code)
		}
	}
	_ = inParallel(slices.Collect(maps.Values(lookups)), func(k *lookup) error { // Each keeps its own problem.
		k.resolve()
		return nil
	})
	records := map[*logFile][][]byte{}
	for l, codes := range unresolved {
		noted := map[*lookup]bool{}
		for _, at := range codes {
			k := lookups[l.objects[at.object]]
			found := k.symbols[at.address]
			l.symbols[at] = found
			records[l] = append(records[l], wire.SymbolRecord(uint32(at.object), at.address, found.entry, found.size, found.levels))
			if k.problem != nil && !noted[k] {
				noted[k] = true
				l.notes = append(l.notes, k.problem.Error())
				records[l] = append(records[l], wire.NoteRecord(k.problem.Error()))
			}
		}
	}
	return records
}

func (k *lookup) resolve() {
	addresses := slices.Sorted(maps.Keys(k.symbols))
	file := symbolize.Object{Path: k.object.path, BuildID: []byte(k.object.buildID), Size: k.object.size, ModTime: k.object.modTime}
	var symbols []symbolize.Symbol
	symbols, k.problem = symbolize.Resolve(file, addresses)
	for i, found := range symbols {
		levels := make([]wire.Level, len(found.Frames))
		for j, frame := range found.Frames {
			levels[j] = wire.Level{Function: frame.Function, Linkage: frame.Linkage, File: frame.File, Line: frame.Line}
		}
		k.symbols[addresses[i]] = symbol{found.Entry, found.Size, levels}
	}
}
