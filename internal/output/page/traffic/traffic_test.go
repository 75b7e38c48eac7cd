package traffic

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestSummingKeepsToTheBudgetAndLosesNothing(t *testing.T) {
	const ranks, peers = 250, 20
	var text strings.Builder
	for r := range ranks {
		fmt.Fprintf(&text, "%d call 0us 1us main>MPI_Init\n%[1]d call %dus 1ms main>MPI_Startall", r, r+1)
		for p := range peers {
			fmt.Fprintf(&text, " send peer=%d bytes=%d", (r+p)%ranks, r)
		}
		text.WriteString("\n")
	}
	e := experimenttest.Open(t, text.String())
	side := report.Side{Subject: report.Subject{run.New(e)}}
	for budget, exact := range map[int]bool{1_000_000: true, 14_000: false} {
		s, err := Build(t.Context(), side, budget)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := json.Marshal(s); err != nil || len(data) > budget {
			t.Errorf("%d bytes for a budget of %d: %v", len(data), budget, err)
		}
		if (s.Program.Block == 1) != exact || (s.Times.Block == 1) != exact {
			t.Errorf("a budget of %d gives blocks of %d and %d", budget, s.Program.Block, s.Times.Block)
		}
		want, block := map[[2]int64][2]int64{}, s.Program.Block
		for r := range int64(ranks) {
			for p := range int64(peers) {
				pair := [2]int64{r / block * block, (r + p) % ranks / block * block}
				want[pair] = [2]int64{want[pair][0] + 1, want[pair][1] + r}
			}
		}
		if most := s.Program.MostBytes; !exact && (len(most) != mostPairs || most[0] != cell{249, 0, 1, 249} || most[mostPairs-1][3] != 247) {
			t.Errorf("beside the blocks, the pairs with the most bytes are %v", most)
		}
		wrong := func(c cell) bool { return want[[2]int64(c[:2])] != [2]int64(c[2:]) }
		if len(s.Program.Cells) != len(want) || slices.ContainsFunc(s.Program.Cells, wrong) {
			t.Errorf("a budget of %d gives %v, want %v", budget, s.Program.Cells, want)
		}
	}
}

func TestBlocksOfRanksKeepTheirExtremes(t *testing.T) {
	got := inBlocks([][]int64{{1, 10, 7}, {2, 30, 5}, {3, 20, 6}, {9, 4, 0}}, 4)
	want := [][]int64{{1, 3, 3, 60, 18, 10, 5, 30, 7}, {9, 9, 1, 4, 0, 4, 0, 4, 0}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
