package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// byName returns a report whose columns are name and value.
func (r *recording) byName(t testing.TB, commands ...string) map[string]float64 {
	t.Helper()
	got := map[string]float64{}
	for _, row := range r.rows(t, commands...) {
		got[row["name"]] = number(t, row["value"])
	}
	return got
}

func (r *recording) predict(t testing.TB, changes string) float64 {
	t.Helper()
	return r.byName(t, "-assume", changes, "-predict")["predicted"]
}

func (r *recording) length(t testing.TB) float64 {
	t.Helper()
	return r.byName(t, "-predict")["measured"]
}

func (r *recording) saved(t testing.TB, changes string) *recording {
	t.Helper()
	saved := &recording{path: filepath.Join(t.TempDir(), "predicted.er")}
	r.report(t, "-assume", changes, "-save", saved.path)
	return saved
}

func expectNear(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s is %g, and %+.1f%% off %g", what, got, 100*(got/want-1), want)
	}
}

// Each prediction is judged by a second run that makes the change.
func TestPredictionsOfRandomProgramsComeTrue(t *testing.T) {
	program := compileGo(t, "changes")
	for seed := range 6 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			run := func(options, arguments string) *recording {
				return record(t, slices.Concat([]string{"-np", fmt.Sprint(2 + seed%7), "--allreduce", []string{"doubling", "ring"}[seed/2%2]},
					strings.Fields(options), []string{"--", program, "-seed", fmt.Sprint(seed)}, strings.Fields(arguments))...)
			}
			base := run("", "")
			if got := base.byName(t, "-predict"); got["predicted"] != got["measured"] {
				t.Errorf("with no change: %v", got)
			}
			for _, c := range [][3]string{
				{"latency=+100us", "--latency 101us", ""},
				{"bandwidth=200MB/s", "--bandwidth 200MB/s", ""},
				{"network=ideal", "--latency 0s --bandwidth 1EB/s", ""},
				{"speedup:hot=3", "", "-faster 3"},
				{"balance:uneven", "", "-balanced"},
				{"latency=20us,bandwidth=1GB/s,speedup:hot=inf,balance:uneven", "--latency 20us --bandwidth 1GB/s", "-faster inf -balanced"},
			} {
				expectNear(t, "the length with "+c[0], base.predict(t, c[0]), run(c[1], c[2]).length(t), 0.02)
			}
		})
	}
}

func TestASavedPredictionReadsLikeTheChangedRun(t *testing.T) {
	program := compileGo(t, "changes")
	base := record(t, "-np", "4", "--", program)
	changed := record(t, "-np", "4", "--latency", "50us", "--", program, "-faster", "4")
	saved := base.saved(t, "latency=50us,speedup:hot=4")
	expectNear(t, "its length", saved.length(t), base.predict(t, "latency=50us,speedup:hot=4"), 1e-9)
	got, want := saved.functions(t, "i.totalcpu", "i.mpitime"), changed.functions(t, "i.totalcpu", "i.mpitime")
	expectNear(t, "its time in MPI", got[total]["i.mpitime"], want[total]["i.mpitime"], 0.02)
	for _, name := range []string{"main.hot", "main.other"} {
		expectNear(t, "the time of "+name, got[name]["i.totalcpu"], want[name]["i.totalcpu"], 1e-4)
	}
	if commands := []string{"-matrix", "-collmatrix", "-verify"}; saved.report(t, commands...) != base.report(t, commands...) {
		t.Error("its messages differ")
	}
	if strings.Contains(base.saved(t, "none").report(t, "-header"), "latency=") || !strings.Contains(saved.report(t, "-header"), "speedup:main.hot=4") {
		t.Error("the header does not say what was assumed")
	}
	if same := base.saved(t, "none"); same.report(t, "-printmode", "csv", "-messages") != base.report(t, "-printmode", "csv", "-messages") {
		t.Error("with no change, messages have other times")
	}
}

func TestGainsAndToleratedLatencyComeTrue(t *testing.T) {
	program := compileGo(t, "changes")
	base := record(t, "-np", "4", "--", program)
	got, gains := base.byName(t, "-predict"), byName(t, base.rows(t, "-gains"))
	length := got["measured"]
	expectNear(t, "the length with hot twice as fast", length-gains["main.hot"]["twice_as_fast"], record(t, "-np", "4", "--", program, "-faster", "2").length(t), 0.01)
	expectNear(t, "the length with uneven balanced", length-gains["main.uneven"]["balanced"], record(t, "-np", "4", "--", program, "-balanced").length(t), 0.01)
	for _, percent := range []float64{1, 5} {
		latency := fmt.Sprintf("%.0fns", 1000+1e9*got[fmt.Sprintf("latency_for_%g_percent", percent)])
		expectNear(t, "the slowdown at "+latency, 100*(record(t, "-np", "4", "--latency", latency, "--", program).length(t)/length-1), percent, 0.1)
	}
	ideal := record(t, "-np", "4", "--latency", "0s", "--bandwidth", "1EB/s", "--", program).length(t)
	efficiency := base.byName(t, "-efficiency")
	expectNear(t, "transfer efficiency", efficiency["transfer_efficiency"], ideal/length, 0.005)
	expectNear(t, "its product with serialisation", efficiency["transfer_efficiency"]*efficiency["serialisation_efficiency"], efficiency["communication_efficiency"], 1e-6)
}
