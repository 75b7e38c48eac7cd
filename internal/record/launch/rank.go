package launch

import (
	"time"

	"go.uber.org/zap"

	"github.com/waitall/waitall/internal/base/procinfo"
)

// rank is collect's place in a job, when a launcher has started it once for each rank.
type rank procinfo.Rank

// ownRank returns nil unless collect is one of several ranks.
func ownRank() *rank { return (*rank)(procinfo.OwnRank()) }

// Fail says why collect has not run its target. If that was a rank, it also ends the job.
func Fail(err error, log *zap.SugaredLogger) {
	r := procinfo.OwnRank()
	if r != nil && r.Number != 0 {
		time.Sleep(patience) // If every rank meets the error, rank 0 says it once and ends the job.
	}
	log.Error(err)
	if r != nil {
		time.Sleep(patience / 10) // An aborting launcher drops the output that it has not yet passed on.
		r.Abort(StatusOf(err))
	}
}
