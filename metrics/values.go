package metrics

import "iter"

// Vector holds a value for every metric. The zero Vector is all zeros.
type Vector struct{ values [count]int64 }

// Get returns the value of m.
func (v *Vector) Get(m Metric) int64 { return v.values[m] }

// Add adds n to the value of m.
func (v *Vector) Add(m Metric, n int64) { v.values[m] += n }

// Plus returns the sum of v and w.
func (v *Vector) Plus(w Vector) Vector {
	for m := range count {
		w.values[m] += v.values[m]
	}
	return w
}

// NonZero returns the metrics whose values are not zero.
func (v *Vector) NonZero() Set {
	var s Set
	for m := range count {
		if v.values[m] != 0 {
			s |= 1 << m
		}
	}
	return s
}

// Table holds a Vector for each key, in the order in which keys were first added.
// The zero Table is empty and ready for use.
type Table[K comparable] struct {
	rows map[K]int
	keys []K
	// A column ends at its last non-zero value, so a metric that nobody asked for takes no memory.
	columns [count][]int64
}

// Len returns the number of keys.
func (t *Table[K]) Len() int { return len(t.keys) }

// Add adds v to the values of key.
func (t *Table[K]) Add(key K, v Vector) {
	row, known := t.rows[key]
	if !known {
		if t.rows == nil {
			t.rows = map[K]int{}
		}
		row = len(t.keys)
		t.rows[key] = row
		t.keys = append(t.keys, key)
	}
	for m, n := range v.values {
		if n == 0 {
			continue
		}
		if short := row + 1 - len(t.columns[m]); short > 0 {
			t.columns[m] = append(t.columns[m], make([]int64, short)...)
		}
		t.columns[m][row] += n
	}
}

// Get returns the values of key, and whether the table has it.
func (t *Table[K]) Get(key K) (Vector, bool) {
	row, known := t.rows[key]
	if !known {
		return Vector{}, false
	}
	return t.row(row), true
}

func (t *Table[K]) row(row int) Vector {
	var v Vector
	for m := range count {
		if column := t.columns[m]; row < len(column) {
			v.values[m] = column[row]
		}
	}
	return v
}

// All yields each key with its values.
func (t *Table[K]) All() iter.Seq2[K, Vector] {
	return func(yield func(K, Vector) bool) {
		for row, key := range t.keys {
			if !yield(key, t.row(row)) {
				return
			}
		}
	}
}

// Sum returns the values of all keys added up.
func (t *Table[K]) Sum() Vector {
	var sum Vector
	for m := range count {
		for _, n := range t.columns[m] {
			sum.values[m] += n
		}
	}
	return sum
}

// AddTable adds each row of other to t.
func (t *Table[K]) AddTable(other *Table[K]) {
	for key, v := range other.All() {
		t.Add(key, v)
	}
}
