package report

import (
	"context"
	"time"

	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/gates"
	"github.com/waitall/waitall/metrics"
)

// Length is how long a run took, or the median run of a group.
type Length struct {
	time.Duration
	// Lifetime is set if it is how long the command ran, for want of MPI calls.
	Lifetime bool
	// Caveat words a selected span, and times that were not measured.
	Caveat string
}

// LengthOf returns the run length, as the gates judge it.
func LengthOf(ctx context.Context, subject Subject) (Length, error) {
	length := Length{Lifetime: !subject.Available().Has(metrics.MPIWait), Caveat: subject.spanCaveat() + subject.timesCaveat()}
	var each []int64
	for _, r := range subject {
		if length.Lifetime {
			each = append(each, int64(lifetime(r)))
			continue
		}
		loads, err := efficiency.Selected.Of(ctx, r)
		if err != nil {
			return Length{}, err
		}
		var f efficiency.Figures
		f.Add(loads)
		each = append(each, int64(f.Length))
	}
	length.Duration = time.Duration(gates.Median(each))
	return length, nil
}

// TimeParts returns the Summary's breakdown by name, which may be empty, and the number of threads that it covers.
func TimeParts(ctx context.Context, subject Subject) (parts map[string]int64, threads int, _ error) {
	s, parts := Summary{subject: subject}, map[string]int64{}
	err := s.addParts(ctx)
	for _, part := range s.parts {
		parts[part.name] = int64(part.length)
	}
	return parts, s.threads, err
}
