package sim

import (
	"reflect"
	"slices"
	"unsafe"
)

// Buffer is a program's slice with its element type hidden.
type Buffer interface {
	len() int
	bytes() int64
	element() reflect.Type
	clone() Buffer
	// fill copies as much of from as fits, and reports whether its elements are of the same type.
	fill(from Buffer) bool
}

// Slice makes a Buffer of a slice.
type Slice[T any] []T

func (s Slice[T]) len() int              { return len(s) }
func (s Slice[T]) bytes() int64          { return int64(len(s)) * int64(unsafe.Sizeof(s[0])) }
func (s Slice[T]) element() reflect.Type { return reflect.TypeFor[T]() }
func (s Slice[T]) clone() Buffer         { return slices.Clone(s) }

func (s Slice[T]) fill(from Buffer) bool {
	source, ok := from.(Slice[T])
	copy(s, source)
	return ok || from.len() == 0
}

var nothing Buffer = Slice[byte](nil)

// Combiner reduces the data of lower and of higher ranks into a buffer, which may be either of them.
type Combiner func(into, lower, higher Buffer)

// Elementwise returns the Combiner that applies op to each pair of elements.
func Elementwise[T any](op func(a, b T) T) Combiner {
	return func(into, lower, higher Buffer) {
		result, a, b := into.(Slice[T]), lower.(Slice[T]), higher.(Slice[T])
		for i := range result {
			result[i] = op(a[i], b[i])
		}
	}
}
