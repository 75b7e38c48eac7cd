// Package gates decides whether what was measured in runs passes a limit.
//
// A time varies from run to run, so repeated runs stand for their median, and a limit that the median
// breaks fails only if the runs agree: each new run exceeds each base run, or each lies below the floor.
package gates

import (
	"math/big"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/analysis/profile"
)

// Verdict says why a gate passed, or that it did not.
type Verdict uint8

// All but Failed pass. WithinSpread and WithinNoise are beyond the limit, but might be so by chance.
const (
	WithinLimit Verdict = iota
	WithinSpread
	WithinNoise
	Failed
)

// Median returns the middle one of some values, or the mean of the middle two.
func Median[T int64 | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	low, high := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	return low + (high-low)/2
}

// Runs is one side of a comparison.
type Runs struct {
	// Values has one for each repetition.
	Values []int64
	// Interval is that of the clock samples behind them, or 0 if they are exact.
	Interval time.Duration
}

// Growth judges the change from base to next. A fraction keeps the boundary exact.
func Growth(base, next Runs, percent *big.Rat) Verdict {
	from, to := Median(base.Values), Median(next.Values)
	allowed := new(big.Rat).Mul(big.NewRat(from, 100), percent)
	switch {
	case big.NewRat(to-from, 1).Cmp(allowed) <= 0:
		return WithinLimit
	case slices.Min(next.Values) <= slices.Max(base.Values):
		return WithinSpread
	case profile.WithinNoise(from, to, base.pooledInterval(), next.pooledInterval()):
		return WithinNoise
	}
	return Failed
}

// pooledInterval counts n runs as one that was sampled n times as often.
func (r Runs) pooledInterval() time.Duration { return r.Interval / time.Duration(len(r.Values)) }

// Floor judges repeated values that should be at least so high.
func Floor(values []float64, least float64) Verdict {
	const rounding = 1e-12 // A product of ratios may miss an exact boundary.
	switch least -= rounding; {
	case Median(values) >= least:
		return WithinLimit
	case slices.Max(values) >= least:
		return WithinSpread
	}
	return Failed
}
