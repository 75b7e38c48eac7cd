package attribution_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/metrics"
)

// BenchmarkTotals sets counting beside bare decoding of the same stream.
func BenchmarkTotals(b *testing.B) {
	const rounds = 50_000
	var text strings.Builder
	for i := range rounds {
		fmt.Fprintf(&text, "0 call %[1]dus %[1]dus main>MPI_Irecv post request=r\n"+
			"0 call %[1]dus %[1]dus main>MPI_Isend send peer=0 bytes=8 request=s\n"+
			"0 call %[1]dus %[1]dus main>MPI_Waitall receive peer=0 bytes=8 request=r done request=s\n", i)
	}
	e := open(b, text.String())
	b.Run("decode", func(b *testing.B) {
		calls := 0
		for b.Loop() {
			for cursor := e.Processes[0].Streams[0].Events(); cursor.Next(); {
				calls++
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(calls), "ns/call")
	})
	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			if _, err := attribution.Totals(b.Context(), e, attribution.Options{Metrics: metrics.All() &^ metrics.Inner() &^ metrics.Matched()}); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*3*rounds), "ns/call")
	})
}
