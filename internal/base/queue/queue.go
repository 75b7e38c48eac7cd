// Package queue is a priority queue by integer keys. The replay uses one for every call, and
// container/heap would spend most of that time calling through its interface.
package queue

// Item is a value in a queue. Tie orders those with the same Key.
type Item[K ~int64, V any] struct {
	Key, Tie K
	Value    V
}

func (a *Item[K, V]) before(b *Item[K, V]) bool {
	return a.Key < b.Key || a.Key == b.Key && a.Tie < b.Tie
}

// Queue keeps its least item at index 0.
type Queue[K ~int64, V any] []Item[K, V]

// Push adds a value.
func (q *Queue[K, V]) Push(key, tie K, value V) {
	item := Item[K, V]{key, tie, value}
	items := append(*q, item)
	at := len(items) - 1
	for ; at > 0 && item.before(&items[(at-1)/2]); at = (at - 1) / 2 {
		items[at] = items[(at-1)/2]
	}
	items[at], *q = item, items
}

// Pop removes the least item and returns its value.
func (q *Queue[K, V]) Pop() V {
	items := *q
	value, last := items[0].Value, len(items)-1
	items[0], items[last] = items[last], Item[K, V]{}
	if *q = items[:last]; last > 1 {
		q.Move(items[0].Key, items[0].Tie)
	}
	return value
}

// Move gives the least item new keys.
func (q Queue[K, V]) Move(key, tie K) {
	item, at := Item[K, V]{key, tie, q[0].Value}, 0
	for child := 1; child < len(q); child = 2*at + 1 {
		if child+1 < len(q) && q[child+1].before(&q[child]) {
			child++
		}
		if !q[child].before(&item) {
			break
		}
		q[at], at = q[child], child
	}
	q[at] = item
}
