package profile

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

// sample is a stack of one-letter functions, from the root, and its nanoseconds.
type sample struct {
	rank  int
	stack string
	value int64
}

const ranks = 5

var inclusive, exclusive = metrics.Column{Flavour: metrics.Inclusive}, metrics.Column{Flavour: metrics.Exclusive}

func treeOf(t *testing.T, text string, view run.FrameView) *Tree {
	t.Helper()
	r := run.New(experimenttest.Open(t, text))
	r.View = view
	tree, err := Of(t.Context(), []*run.Run{r}, metrics.SetOf(metrics.TotalCPU), FunctionName)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// The tree must agree with stacks that are spelled out, however they recurse.
func TestTreeAgreesWithWholeStacks(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var samples []sample
		text := fmt.Sprintf("job ranks=%d\n", ranks)
		for i := range 12 {
			s, frames := sample{rank: random.IntN(ranks), value: 1 + random.Int64N(4)}, []string{}
			for range 1 + random.IntN(7) {
				name := string(rune('a' + random.IntN(3)))
				s.stack, frames = s.stack+name, append(frames, fmt.Sprintf("%s@x.c:%d", name, 1+random.IntN(2)))
			}
			samples = append(samples, s)
			text += fmt.Sprintf("%d sample %dms %s cpu=%dns\n", s.rank, i+1, strings.Join(frames, ">"), s.value)
		}
		tree := treeOf(t, text, run.FrameView{})
		checkColumn(t, tree, samples, inclusive, strings.Contains)
		checkColumn(t, tree, samples, exclusive, strings.HasSuffix)
		for _, fragment := range []string{"a", "b", "aa", "ab", "aba"} {
			checkNeighbours(t, tree, samples, fragment)
		}
	}
}

func checkColumn(t *testing.T, tree *Tree, samples []sample, c metrics.Column, counts func(stack, name string) bool) {
	t.Helper()
	_, rows := tree.List()
	_, spreads := tree.ByRank(c).Balance([]experiment.Rank{0, 1, 2, 3, 4})
	for _, row := range rows {
		byRank, want, got := make([]int64, ranks), Spread{Name: row.Name}, Spread{Name: row.Name}
		for _, s := range samples {
			if counts(s.stack, row.Name) {
				byRank[s.rank], want.Sum = byRank[s.rank]+s.value, want.Sum+s.value
			}
		}
		want.Least, want.Most = slices.Min(byRank), slices.Max(byRank)
		want.LeastRank, want.MostRank = experiment.Rank(slices.Index(byRank, want.Least)), experiment.Rank(slices.Index(byRank, want.Most))
		if at := slices.IndexFunc(spreads, func(s *Spread) bool { return s.Name == row.Name }); at >= 0 {
			got = *spreads[at]
		}
		if got.counted = 0; got != want || row.Value(c) != want.Sum {
			t.Errorf("%c of %v: listed %d and spread %+v, want %+v", c.Flavour, samples, row.Value(c), got, want)
		}
	}
}

func checkNeighbours(t *testing.T, tree *Tree, samples []sample, fragment string) {
	t.Helper()
	want := map[string]int64{"all": 0, "to $": 0}
	for _, s := range samples {
		stack, value := "^"+s.stack+"$", s.value
		for at := len(s.stack); at > 0; at-- {
			if strings.HasPrefix(stack[at:], fragment) {
				want["all"] += value
				want["from "+strings.Replace(stack[at-1:at], "^", TotalName, 1)] += value
				want["to "+stack[at+len(fragment):][:1]] += value
				value = 0
			}
		}
	}
	n := tree.NeighbourFinder()(strings.Split(fragment, "")...)
	got := map[string]int64{"all": n.Inclusive.Get(metrics.TotalCPU), "to $": n.Exclusive.Get(metrics.TotalCPU)}
	for role, table := range map[string]*metrics.Table[string]{"from ": &n.Callers, "to ": &n.Callees} {
		for name, values := range table.All() {
			got[role+name] = values.Get(metrics.TotalCPU)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("%s in %v: got %v, want %v", fragment, samples, got, want)
	}
}

func TestNamesAreFoundWithTheirObjects(t *testing.T) {
	tree := treeOf(t, "0 sample 1ms main>libm.so!exp\n", run.FrameView{Soname: true})
	if got, err := tree.Find("exp", 0); got != "exp [<libm.so>]" {
		t.Errorf("found %q: %v", got, err)
	}
}
