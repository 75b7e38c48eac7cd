package experiment

// What passes these limits, which docs/reference/limits.md lists, is damage. Those that grow with the logs
// keep a few bytes from claiming much memory or time.
const (
	maxRanks    = 1 << 22
	requestBits = 40
	maxThreads  = 1 << (64 - requestBits)
	// maxDepth counts inlined functions too. Recorders keep at most 1,024 others.
	maxDepth = 1 << 13
	// maxMembers bounds the ranks in all the distinct groups of an experiment.
	maxMembers = 1 << 27
	// maxManifest is in bytes, and leaves room to name four million logs.
	maxManifest = 256 << 20
	// maxExpansion bounds the size of a chunk over that of its compressed form.
	maxExpansion = 64
	// maxSearch bounds the bytes read in search of chunks, beyond as many as the chunks take.
	maxSearch = 256 << 20
)

// ranksAllowed bounds the sizes of all jobs together, given the bytes in the logs' chunks.
func ranksAllowed(stored int64) int64 { return 1<<16 + stored/8 }

// membersAllowed bounds the ranks in all distinct groups likewise.
func membersAllowed(stored int64) uint64 { return uint64(min(1<<23+64*stored, maxMembers)) }

// idsAllowed bounds the identifiers of a log that has count definitions of their kind. They
// count from 1, so the excess stands for definitions that were lost.
func idsAllowed(count int, stored int64) uint64 {
	return uint64(int64(count) + min(1<<10+stored, 1<<18))
}

func storedBytes(logs []*logFile) (stored int64) {
	for _, l := range logs {
		stored += l.stored
	}
	return stored
}
