package traffic

import (
	"context"
	"slices"

	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/files"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// Access is the use of windows and files.
type Access struct {
	// Puts and Gets go from origin to target.
	Puts  Matrix     `json:"puts"`
	Gets  Matrix     `json:"gets"`
	Files List[File] `json:"files"`
}

// File is a row of -files. Its Bandwidth is -1 if that is not known.
type File struct {
	Name      string `json:"name"`
	Calls     int64  `json:"calls"`
	Written   int64  `json:"written"`
	Read      int64  `json:"read"`
	Time      int64  `json:"time"`
	Wait      int64  `json:"wait"`
	Bandwidth int64  `json:"bandwidth"`
}

var accessNeeds = []run.Need{counts.PutsByTarget, counts.GetsByTarget, files.Shares}

// accessObstacle says why windows and files were not recorded, or is empty.
func accessObstacle(subject report.Subject) string {
	if slices.ContainsFunc(subject, func(r *run.Run) bool { return run.IsFormat1(r.Experiment) }) {
		return "format 1 names no windows or files"
	}
	return obstacle(subject, metrics.MPICalls)
}

// newAccess has a budget for each matrix, and one for the files.
func newAccess(ctx context.Context, subject report.Subject, budget, filesBudget int) (Access, error) {
	none := emptyMatrix(accessObstacle(subject))
	a := Access{Puts: none, Gets: none, Files: missingList[File](none.Missing)}
	if none.Missing != "" {
		return a, nil
	}
	for matrix, flows := range map[*Matrix]*run.Analysis[counts.Flows]{&a.Puts: counts.PutsByTarget, &a.Gets: counts.GetsByTarget} {
		moved, err := counts.MatrixOf(ctx, subject, flows)
		if err != nil {
			return a, err
		}
		*matrix = newMatrix(moved.Pairs, budget)
	}
	all, err := files.Of(ctx, subject)
	a.Files = newList(all, filesBudget, func(f *files.File) File {
		bandwidth, known := f.Bandwidth()
		if !known {
			bandwidth = -1
		}
		return File{cut(f.Name), f.Calls, f.Written, f.Read, int64(f.Time), int64(f.Wait), bandwidth}
	})
	return a, err
}
