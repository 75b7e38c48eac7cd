package launch

import "github.com/waitall/waitall/internal/procinfo"

// rank is collect's place in a job, when a launcher has started it once for each rank.
type rank procinfo.Rank

// ownRank returns nil unless collect is one of several ranks.
func ownRank() *rank { return (*rank)(procinfo.OwnRank()) }
