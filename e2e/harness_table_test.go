package e2e

import (
	"maps"
	"slices"
	"testing"
)

const total = "<Total>"

// values holds a number for each column, such as "e.mpisend".
type values map[string]float64

// table holds values for each function.
type table map[string]values

// traffic is the inclusive count and size of the messages sent and received.
func traffic(sent, bytesSent, received, bytesReceived float64) values {
	return values{"i.mpisend": sent, "i.mpibytessent": bytesSent, "i.mpireceive": received, "i.mpibytesrecv": bytesReceived}
}

func sends(messages, bytes float64) values     { return traffic(messages, bytes, 0, 0) }
func receives(messages, bytes float64) values  { return traffic(0, 0, messages, bytes) }
func exchanges(messages, bytes float64) values { return traffic(messages, bytes, messages, bytes) }
func silent() values                           { return traffic(0, 0, 0, 0) }

func (v values) with(metric string, value float64) values {
	more := maps.Clone(v)
	more[metric] = value
	return more
}

func (v values) calls(count float64) values { return v.with("i.mpicalls", count) }

// times turns what one rank does into what several do.
func (tb table) times(ranks float64) table {
	scaled := table{}
	for name, row := range tb {
		scaled[name] = values{}
		for metric, value := range row {
			scaled[name][metric] = value * ranks
		}
	}
	return scaled
}

func (tb table) expect(t testing.TB, want table) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if tb[name] == nil {
			t.Errorf("%s is not among %q", name, slices.Sorted(maps.Keys(tb)))
			continue
		}
		for _, metric := range slices.Sorted(maps.Keys(want[name])) {
			if got, ok := tb[name][metric]; !ok {
				t.Errorf("%s has no column %s", name, metric)
			} else if got != want[name][metric] {
				t.Errorf("%s: %s is %.12g, want %.12g", name, metric, got, want[name][metric])
			}
		}
	}
}

// between checks a measured value. A function that is not listed has zero.
func (tb table) between(t testing.TB, name, metric string, low, high float64) {
	t.Helper()
	if got := tb[name][metric]; got < low || got > high {
		t.Errorf("%s: %s is %g, want %g to %g", name, metric, got, low, high)
	}
}
