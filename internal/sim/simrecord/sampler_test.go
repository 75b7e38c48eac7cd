package simrecord

import (
	"testing"
	"time"
)

func TestSamplesShareTheCPUTimeOnlyWhenSomeWereSkipped(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		used, want time.Duration
		taken      int
	}{
		{used: 400 * ms, taken: 40, want: 10 * ms},
		{used: 400 * ms, taken: 25, want: 16 * ms},
		{used: 25 * ms, taken: 1, want: 10 * ms},
		{used: 90 * ms, taken: 0, want: 10 * ms},
		{used: 0, taken: 40, want: 10 * ms}, // no CPU clock
	} {
		if got := sampleWeight(10*ms, c.used, c.taken); got != c.want {
			t.Errorf("%d samples in %v weigh %v each, want %v", c.taken, c.used, got, c.want)
		}
	}
}
