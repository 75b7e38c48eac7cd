package experiment

// An idTable turns the identifiers of one log into the experiment's. Ranks mostly define the same
// things in the same order, so each page of a table is a base and a pattern of offsets from it,
// and all tables share their patterns: 7 8 9 in one log and 8 9 10 in another both take 0 1 2.
type idTable[T ~uint32] struct {
	pages []idPage
	size  uint64
}

const idsPerPage = 128

type (
	idPattern [idsPerPage]uint32
	idPage    struct {
		base    uint32
		offsets *idPattern
	}
	// idPatterns holds the one copy of each pattern.
	idPatterns map[idPattern]*idPattern
)

func newIDTable[T ~uint32](values []T, shared idPatterns) idTable[T] {
	pages := make([]idPage, (len(values)+idsPerPage-1)/idsPerPage)
	for i := range pages {
		page := values[i*idsPerPage : min((i+1)*idsPerPage, len(values))]
		var offsets idPattern
		for j, value := range page {
			offsets[j] = uint32(value - page[0])
		}
		if shared[offsets] == nil {
			shared[offsets] = new(offsets)
		}
		pages[i] = idPage{uint32(page[0]), shared[offsets]}
	}
	return idTable[T]{pages, uint64(len(values))}
}

// at returns zero for an identifier that the log does not define.
func (t *idTable[T]) at(id uint64) T {
	if id >= t.size {
		return 0
	}
	page := &t.pages[id/idsPerPage]
	return T(page.base + page.offsets[id%idsPerPage])
}

func (t *idTable[T]) all(yield func(T) bool) {
	for id := uint64(0); id < t.size && yield(t.at(id)); id++ {
	}
}

// An idRange says how many records of one kind a log has, and the largest identifier among them.
type idRange struct {
	count   int
	largest uint64
}

func (r *idRange) add(id uint64) { r.count, r.largest = r.count+1, max(r.largest, id) }

// zeroedFor returns a place for each identifier, reusing space. One far beyond the count gets none.
func zeroedFor[T any](ids idRange, l *logFile, space []T) []T {
	return append(space[:0], make([]T, min(ids.largest, idsAllowed(ids.count, l.stored))+1)...)
}
