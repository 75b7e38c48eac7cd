package timeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/variables"
)

// Variable is the track of one performance variable.
type Variable struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	// Changes is set unless it only ever had one value.
	Changes bool `json:"changes"`
	// Summed is set if a step is the range of values in a bin of time.
	Summed bool   `json:"summed"`
	Lines  []Line `json:"lines"`
}

// Line is a variable on one rank, or on all where there are many.
type Line struct {
	Label string `json:"label"`
	// Steps are each a time, and the least and greatest value until the next step. A time alone starts a gap.
	Steps [][]float64 `json:"steps"`
}

const (
	mostVariables = 64
	mostLines     = 16
	stepBytes     = 64
)

// A history is one rank's readings within the timeline, ending in a gap.
type history struct {
	label    string
	readings []variables.Step
	merged   bool
}

func (t *Timeline) addVariables(ctx context.Context, sources []*source, budget int) error {
	histories := map[[2]string][]history{}
	for _, s := range sources {
		all, err := variables.Histories.Of(ctx, s.run)
		if err != nil {
			return err
		}
		for key, h := range t.histories(s, all) {
			if _, known := histories[key]; !known {
				t.Variables = append(t.Variables, Variable{Name: key[0], Class: key[1]})
			}
			histories[key] = append(histories[key], h...)
		}
	}
	changing := 1
	for i := range t.Variables {
		v := &t.Variables[i]
		if v.Changes = changes(histories[[2]string{v.Name, v.Class}]); v.Changes {
			changing++
		}
	}
	slices.SortFunc(t.Variables, func(a, b Variable) int {
		return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Class, b.Class))
	})
	if len(t.Variables) > mostVariables {
		t.note("Only %d of %d performance variables have a track; erprint -pvars lists them all.", mostVariables, len(t.Variables))
		t.Variables = t.Variables[:mostVariables]
	}
	for i := range t.Variables {
		v := &t.Variables[i]
		steps := budget / stepBytes / min(changing, mostVariables)
		if !v.Changes {
			steps /= len(t.Variables)
		}
		v.addLines(histories[[2]string{v.Name, v.Class}], t.Whole, steps)
	}
	return nil
}

func (v *Variable) order() int {
	if v.Changes {
		return 0
	}
	return 1
}

// histories cuts readings to the time in which their ranks are shown, and files them by name and class.
func (t *Timeline) histories(s *source, all []variables.History) map[[2]string][]history {
	filed := map[[2]string][]history{}
	for _, h := range all {
		var life Span
		for _, thread := range h.Rank.Threads {
			if l := &s.lanes[thread.Index]; l.isShown() {
				life = life.including(l.life())
			}
		}
		if readings := cut(h.Steps, life); life != (Span{}) && readings != nil {
			key, group := [2]string{variableName(h.Variable), shorten(h.Class)}, t.rowOf(&s.lanes[h.Rank.Threads[0].Index]).Group
			filed[key] = append(filed[key], history{strings.TrimSpace(fmt.Sprintf("%s rank %d", group, h.Rank.Number)), readings, h.Merged})
		}
	}
	return filed
}

func variableName(v experiment.Variable) string {
	return cmp.Or(shorten(v.Name), fmt.Sprintf("variable %d", v.Index))
}

// cut returns the readings that hold during a span and a gap at its end, or nil if none has a value.
func cut(readings []variables.Step, span Span) (kept []variables.Step) {
	for _, r := range readings {
		if r.Time <= span[0] {
			kept = append(kept[:0], variables.Step{Time: span[0], Least: r.Least, Most: r.Most})
		} else if r.Time <= span[1] {
			kept = append(kept, r)
		}
	}
	if !slices.ContainsFunc(kept, func(r variables.Step) bool { return !math.IsNaN(r.Least) }) {
		return nil
	}
	return append(kept, variables.Step{Time: span[1], Least: math.NaN(), Most: math.NaN()})
}

func changes(histories []history) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, h := range histories {
		for _, r := range h.readings {
			if !math.IsNaN(r.Least) {
				low, high = min(low, r.Least), max(high, r.Most)
			}
		}
	}
	return low < high
}

func (v *Variable) addLines(histories []history, whole Span, steps int) {
	if len(histories) > mostLines {
		v.Summed, v.Lines = true, []Line{{fmt.Sprintf("%d ranks", len(histories)), envelope(histories, whole, steps)}}
		return
	}
	steps /= len(histories)
	for i, h := range histories {
		line := Line{Label: h.label}
		if len(h.readings) > steps {
			v.Summed, line.Steps = true, envelope(histories[i:i+1], whole, steps)
		} else {
			v.Summed = v.Summed || h.merged
			for _, r := range h.readings {
				line.Steps = appendStep(line.Steps, r.Time, r.Least, r.Most)
			}
		}
		v.Lines = append(v.Lines, line)
	}
}

// envelope returns the range of the histories' values in each of so many bins.
func envelope(histories []history, whole Span, bins int) (steps [][]float64) {
	bins = min(max(bins, 1), max(20_000_000/len(histories), 1)) // bounds the work for thousands of ranks
	width := (whole.length()-1)/time.Duration(bins) + 1
	ranges := slices.Repeat([][2]float64{{math.Inf(1), math.Inf(-1)}}, bins)
	for _, h := range histories {
		for i, r := range h.readings[:len(h.readings)-1] {
			if !math.IsNaN(r.Least) {
				span := Span{r.Time, max(h.readings[i+1].Time, r.Time+1)}.within(whole)
				for bin := (span[0] - whole[0]) / width; span[0] < span[1] && bin <= (span[1]-1-whole[0])/width; bin++ {
					ranges[bin] = [2]float64{min(ranges[bin][0], r.Least), max(ranges[bin][1], r.Most)}
				}
			}
		}
	}
	for bin, r := range ranges {
		if bin == 0 || r != ranges[bin-1] {
			steps = appendStep(steps, min(whole[0]+time.Duration(bin)*width, whole[1]), r[0], r[1])
		}
	}
	return append(steps, []float64{float64(whole[1])})
}

func appendStep(steps [][]float64, at time.Duration, low, high float64) [][]float64 {
	if low <= high && !math.IsInf(low, 0) && !math.IsInf(high, 0) {
		return append(steps, []float64{float64(at), low, high})
	}
	return append(steps, []float64{float64(at)})
}
