package mpi

import "cmp"

// Integer is an element type that has bitwise operations.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number is an element type that has sums and products.
type Number interface {
	Integer | ~float32 | ~float64 | ~complex64 | ~complex128
}

// Sum is the operation MPI_SUM.
func Sum[T Number](a, b T) T { return a + b }

// Prod is the operation MPI_PROD.
func Prod[T Number](a, b T) T { return a * b }

// Min is the operation MPI_MIN.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max is the operation MPI_MAX.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// LogicalAnd is the operation MPI_LAND.
func LogicalAnd[T ~bool](a, b T) T { return a && b }

// LogicalOr is the operation MPI_LOR.
func LogicalOr[T ~bool](a, b T) T { return a || b }

// LogicalXor is the operation MPI_LXOR.
func LogicalXor[T ~bool](a, b T) T { return a != b }

// BitAnd is the operation MPI_BAND.
func BitAnd[T Integer](a, b T) T { return a & b }

// BitOr is the operation MPI_BOR.
func BitOr[T Integer](a, b T) T { return a | b }

// BitXor is the operation MPI_BXOR.
func BitXor[T Integer](a, b T) T { return a ^ b }

// Located is a value and where it is from, such as a rank.
type Located[T cmp.Ordered] struct {
	Value T
	Index int
}

// MinLoc is the operation MPI_MINLOC: the least value, with the lowest index that has it.
func MinLoc[T cmp.Ordered](a, b Located[T]) Located[T] {
	if cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Index, b.Index)) <= 0 {
		return a
	}
	return b
}

// MaxLoc is the operation MPI_MAXLOC: the greatest value, with the lowest index that has it.
func MaxLoc[T cmp.Ordered](a, b Located[T]) Located[T] {
	if cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Index, b.Index)) <= 0 {
		return a
	}
	return b
}
