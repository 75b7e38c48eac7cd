package trace

const pageLength = 1 << 12

// list grows by pages, since append would copy a long slice about five times over.
type list[T any] struct {
	full [][]T
	last []T
}

func (l *list[T]) len() int { return len(l.full)*pageLength + len(l.last) }

func (l *list[T]) add(value T) {
	if len(l.last) == pageLength {
		l.full, l.last = append(l.full, l.last), make([]T, 0, pageLength)
	}
	l.last = append(l.last, value)
}

func (l *list[T]) at(i int) *T {
	if page := i / pageLength; page < len(l.full) {
		return &l.full[page][i%pageLength]
	}
	return &l.last[i%pageLength]
}

// slice returns a copy with no room to spare.
func (l *list[T]) slice() []T {
	all := make([]T, 0, l.len())
	for _, page := range l.full {
		all = append(all, page...)
	}
	return append(all, l.last...)
}
