package traffic

import (
	"context"
	"slices"

	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/files"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

const mostFiles, longestFileName = 50, 300

// Access is the use of windows and files.
type Access struct {
	// Puts and Gets go from origin to target.
	Puts Matrix `json:"puts"`
	Gets Matrix `json:"gets"`
	// Files has those that took the most time, and FilesOmitted counts the rest.
	Files        []File `json:"files"`
	FilesOmitted int    `json:"filesOmitted"`
	// NoFiles says why they are not known, or is empty.
	NoFiles string `json:"noFiles"`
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

// newAccess gives each matrix the budget.
func newAccess(ctx context.Context, subject report.Subject, budget int) (Access, error) {
	none := Matrix{Missing: accessObstacle(subject), Block: 1, Cells: []cell{}}
	a := Access{Puts: none, Gets: none, Files: []File{}, NoFiles: none.Missing}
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
	for _, f := range all[:min(len(all), mostFiles)] {
		bandwidth, known := f.Bandwidth()
		if !known {
			bandwidth = -1
		}
		a.Files = append(a.Files, File{words.Shorten(f.Name, longestFileName), f.Calls, f.Written, f.Read, int64(f.Time), int64(f.Wait), bandwidth})
	}
	a.FilesOmitted = len(all) - len(a.Files)
	return a, err
}
