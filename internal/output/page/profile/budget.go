package profile

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/waitall/waitall/metrics"
)

// longestText bounds the bytes of a name, a path or a sentence.
const longestText = 2000

// values is each metric that is not zero, followed by its value.
type values []int64

// scale encodes values, and weighs them against the whole.
type scale struct {
	metrics []metrics.Metric
	total   metrics.Vector
}

func (s *scale) encode(v metrics.Vector) values {
	encoded := values{}
	for _, m := range s.metrics {
		if value := v.Get(m); value != 0 {
			encoded = append(encoded, int64(m), value)
		}
	}
	return encoded
}

// weight is the largest share of any metric, so that what is cut is small whichever is shown.
func (s *scale) weight(v metrics.Vector) (largest float64) {
	for _, m := range s.metrics {
		if value := v.Get(m); value != 0 {
			largest = max(largest, math.Abs(float64(value)/float64(max(s.total.Get(m), 1))))
		}
	}
	return largest
}

func jsonSize(data any) int {
	text, _ := json.Marshal(data) // Strings and finite numbers always encode.
	return len(text)
}

// fit returns what build makes of nearly as many items as the budget allows, and of one at least.
// It starts with few, so that a huge profile is never encoded whole.
func fit[T any](items, budget int, build func(items int) T) T {
	const firstTry = 20_000
	for count, growing := min(items, firstTry), true; ; {
		made := build(count)
		size := jsonSize(made)
		if growing = growing && count < items && size < budget*9/10; !growing && (size <= budget || count <= 1) {
			return made
		}
		count = min(items, max(1, int(0.97*float64(count)*float64(budget)/float64(size))))
	}
}

func clip(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
