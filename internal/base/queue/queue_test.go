package queue

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItemsComeOutAsASortedListGivesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var q Queue[int64, int]
	var model [][]int64
	for range 5000 {
		keys := []int64{random.Int64N(20), random.Int64N(3)}
		switch choice := random.IntN(4); {
		case len(model) == 0 || choice < 2:
			q.Push(keys[0], keys[1], 0)
			model = append(model, keys)
		case choice == 2:
			q.Move(keys[0], keys[1])
			model[0] = keys
		default:
			q.Pop()
			model = model[1:]
		}
		slices.SortFunc(model, slices.Compare)
		if len(q) != len(model) || len(q) > 0 && !slices.Equal([]int64{q[0].Key, q[0].Tie}, model[0]) {
			t.Fatalf("the queue is %v, and the list %v", q, model)
		}
	}
}
