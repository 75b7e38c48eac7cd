package main

import "testing"

func TestInterleaveRotatesAndDropsTheFirstRound(t *testing.T) {
	s := session{scratch: t.TempDir(), rounds: 2}
	var clock float64
	tick := func(string) (figures, error) {
		clock++
		return figures{"turn": clock}, nil
	}
	all, err := s.interleave(tick, tick, tick)
	if err != nil {
		t.Fatal(err)
	}
	// The order is a b c, b c a, c a b.
	for i, want := range []string{"7.0 (6.0 to 8.0)", "6.5 (4.0 to 9.0)", "6.0 (5.0 to 7.0)"} {
		if got := all[i].spread("turn"); got != want {
			t.Errorf("contender %d: got %s, want %s", i, got, want)
		}
	}
}

func TestLessPairsTheRunsOfARound(t *testing.T) {
	plain := series{{"s": 10}, {"s": 30}, {"s": 20}}
	recorded := series{{"s": 11}, {"s": 32}, {"s": 40}}
	if got, want := recorded.less(plain).spread("s"), "2.0 (1.0 to 20.0)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
