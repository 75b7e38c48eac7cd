package export_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/export"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

const exchange = `
0   call   0ms 4ms main@a.c:3>+swap@a.h:7>MPI_Recv receive peer=1 bytes=8
0   call   4ms 5ms main@a.c:4>MPI_Recv receive peer=1 bytes=16
1   call   3ms 4ms main@a.c:5>MPI_Send send peer=0 bytes=8
1   call   4ms 5ms main@a.c:6>MPI_Send send peer=0 bytes=16
1.2 sample 2ms main@a.c:9>libm.so!exp cpu=7ms
`

const oddNames = `
0 sample 1ms main>"</script><b>" cpu=1ms
0 sample 2ms main>"operator<<(a<b>&)" cpu=2ms
0 sample 3ms main>"a;b\nc\xff" cpu=3ms
0 sample 4ms - cpu=4ms
`

func open(t *testing.T, text string) report.Subject {
	t.Helper()
	return report.Subject{run.New(experimenttest.Open(t, text))}
}

func parsed(t *testing.T, subject report.Subject) *profile.Profile {
	t.Helper()
	p, err := export.Profile(t.Context(), subject, metrics.MPIReceive, 0)
	check(t, err)
	var file bytes.Buffer
	check(t, p.Write(&file))
	p, err = profile.Parse(&file)
	check(t, err)
	return p
}

// samplesOf spells out the samples of one type, with each location in brackets.
func samplesOf(t *testing.T, p *profile.Profile, keyword string) map[string]int64 {
	t.Helper()
	index, err := p.SampleIndexByName(keyword)
	check(t, err)
	samples := map[string]int64{}
	for _, sample := range p.Sample {
		key := fmt.Sprint(sample.NumLabel["rank"], sample.NumLabel["thread"])
		for _, location := range sample.Location {
			var lines []string
			for _, line := range location.Line {
				lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s@%s:%d", line.Function.Name, line.Function.Filename, line.Line), "@:0"))
			}
			key += fmt.Sprint(" ", lines)
		}
		if value := sample.Value[index]; value != 0 {
			samples[key] += value
		}
	}
	return samples
}

func TestProfileOfASpanHasDelayOnlyIfChosen(t *testing.T) {
	subject := open(t, exchange)
	subject.Narrow(nil, run.Scope{From: 4 * time.Millisecond}, run.FrameView{})
	for _, chosen := range []metrics.Set{0, metrics.SetOf(metrics.MPIDelay)} {
		p, err := export.Profile(t.Context(), subject, metrics.MPIReceive, chosen)
		check(t, err)
		if _, err := p.SampleIndexByName("mpidelay"); (err == nil) != (chosen != 0) {
			t.Errorf("with %v chosen, the sample types are %v", chosen.Members(), p.SampleType)
		}
	}
}

func TestProfileHasLinesInlinedFramesAndLabels(t *testing.T) {
	p := parsed(t, open(t, exchange))
	const first = "[0] [1] [MPI_Recv] [swap@a.h:7 main@a.c:3]"
	for keyword, want := range map[string]map[string]int64{
		"mpibytesrecv":  {first: 8, "[0] [1] [MPI_Recv] [main@a.c:4]": 16},
		"mpilatesender": {first: 3e6},
		"totalcpu":      {"[1] [2] [exp] [main@a.c:9]": 7e6},
	} {
		if diff := cmp.Diff(want, samplesOf(t, p, keyword)); diff != "" {
			t.Errorf("%s: %s", keyword, diff)
		}
	}
	if p.DefaultSampleType != "mpireceive" {
		t.Errorf("the profile opens on %s", p.DefaultSampleType)
	}
	if !slices.ContainsFunc(p.Mapping, func(m *profile.Mapping) bool { return strings.HasSuffix(m.File, "libm.so") && m.HasFunctions }) {
		t.Errorf("no mapping for libm.so in\n%s", p)
	}
}

func TestProfileTotalsAreThoseOfReports(t *testing.T) {
	for _, ranks := range []run.Selection{nil, {{1, 1}}} {
		subject := append(open(t, exchange), open(t, exchange)...)
		subject.Narrow(ranks, run.Scope{}, run.FrameView{})
		p := parsed(t, subject)
		for _, m := range subject.Available().Members() {
			want, err := subject.Total(t.Context(), metrics.SetOf(m))
			check(t, err)
			var got int64
			for _, value := range samplesOf(t, p, m.String()) {
				got += value
			}
			if got != want.Get(m) {
				t.Errorf("ranks %v, %s: got %d, want %d", ranks, m, got, want.Get(m))
			}
		}
	}
}

func TestProfileKeepsOddNames(t *testing.T) {
	p := parsed(t, open(t, oddNames))
	want := []string{"[0] [1] [</script><b>] [main]", "[0] [1] [<Unknown>]", "[0] [1] [a;b\\nc\ufffd] [main]", "[0] [1] [operator<<(a<b>&)] [main]"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(samplesOf(t, p, "totalcpu")))); diff != "" {
		t.Error(diff)
	}
	for _, f := range p.Function {
		if f.SystemName == f.Name {
			t.Errorf("pprof would try to demangle %q", f.Name)
		}
	}
}

func TestFolded(t *testing.T) {
	for _, c := range []struct {
		text   string
		metric metrics.Metric
		want   string
	}{
		{exchange, metrics.MPIBytesSent, "main;MPI_Send 24\n"},
		{exchange, metrics.MPITime, "main;MPI_Recv 1000000\nmain;MPI_Send 2000000\nmain;swap;MPI_Recv 4000000\n"},
		{oddNames, metrics.TotalCPU, "<Unknown> 4000000\nmain;</script><b> 1000000\nmain;a:b\\nc\ufffd 3000000\nmain;operator<<(a<b>&) 2000000\n"},
	} {
		var got strings.Builder
		check(t, export.Folded(t.Context(), &got, open(t, c.text), c.metric))
		if diff := cmp.Diff(c.want, got.String()); diff != "" {
			t.Errorf("%s: %s", c.metric, diff)
		}
	}
}
