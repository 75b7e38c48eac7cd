package filter

import "slices"

// scalar gives a number, unless the facts lack a token that it needs.
type scalar func(facts) (value int64, present bool)

func (s scalar) holds(f facts) bool {
	value, present := s(f)
	return present && value != 0
}

// node is an expression: a scalar or else a list.
type node struct {
	scalar scalar
	list   func(facts) []int64
	// isStack marks STACK, and isNamed an FNAME or a list of them.
	isStack, isNamed bool
}

func (n node) members(f facts) []int64 {
	if n.list != nil {
		return n.list(f)
	}
	if value, present := n.scalar(f); present {
		return []int64{value}
	}
	return nil
}

func truth(b bool) (int64, bool) {
	if b {
		return 1, true
	}
	return 0, true
}

type operator struct {
	precedence int
	join       func(a, b scalar) scalar
}

var operators = map[string]operator{
	"||": {1, func(a, b scalar) scalar {
		return func(f facts) (int64, bool) { return truth(a.holds(f) || b.holds(f)) }
	}},
	"&&": {2, func(a, b scalar) scalar {
		return func(f facts) (int64, bool) { return truth(a.holds(f) && b.holds(f)) }
	}},
	"|":  arithmetic(3, func(x, y int64) int64 { return x | y }),
	"^":  arithmetic(4, func(x, y int64) int64 { return x ^ y }),
	"&":  arithmetic(5, func(x, y int64) int64 { return x & y }),
	"==": comparison(6, func(x, y int64) bool { return x == y }),
	"!=": comparison(6, func(x, y int64) bool { return x != y }),
	"<":  comparison(7, func(x, y int64) bool { return x < y }),
	"<=": comparison(7, func(x, y int64) bool { return x <= y }),
	">":  comparison(7, func(x, y int64) bool { return x > y }),
	">=": comparison(7, func(x, y int64) bool { return x >= y }),
	"<<": arithmetic(8, func(x, y int64) int64 { return x << uint64(y) }),
	">>": arithmetic(8, func(x, y int64) int64 { return x >> uint64(y) }),
	"+":  arithmetic(9, func(x, y int64) int64 { return x + y }),
	"-":  arithmetic(9, func(x, y int64) int64 { return x - y }),
	"*":  arithmetic(10, func(x, y int64) int64 { return x * y }),
	"/":  division(func(x, y int64) int64 { return x / y }),
	"%":  division(func(x, y int64) int64 { return x % y }),
}

func arithmetic(precedence int, apply func(x, y int64) int64) operator {
	return operator{precedence, func(a, b scalar) scalar {
		return func(f facts) (int64, bool) {
			x, hasX := a(f)
			y, hasY := b(f)
			return apply(x, y), hasX && hasY
		}
	}}
}

func division(apply func(x, y int64) int64) operator {
	return arithmetic(10, func(x, y int64) int64 {
		if y == 0 {
			return 0
		}
		return apply(x, y)
	})
}

func comparison(precedence int, apply func(x, y int64) bool) operator {
	return operator{precedence, func(a, b scalar) scalar {
		return func(f facts) (int64, bool) {
			x, hasX := a(f)
			y, hasY := b(f)
			return truth(hasX && hasY && apply(x, y))
		}
	}}
}

func constant(value int64) scalar { return func(facts) (int64, bool) { return value, true } }

var prefixes = map[string]func(scalar) scalar{
	"!": func(a scalar) scalar { return func(f facts) (int64, bool) { return truth(!a.holds(f)) } },
	"~": func(a scalar) scalar { return operators["^"].join(constant(-1), a) },
	"-": func(a scalar) scalar { return operators["-"].join(constant(0), a) },
	"+": func(a scalar) scalar { return a },
}

// relations are the tests on lists, by their first word.
var relations = map[string]func(a, b []int64) bool{
	"IN": func(a, b []int64) bool {
		return !slices.ContainsFunc(a, func(x int64) bool { return !slices.Contains(b, x) })
	},
	"SOME": func(a, b []int64) bool {
		return slices.ContainsFunc(a, func(x int64) bool { return slices.Contains(b, x) })
	},
	"ORDERED": func(a, b []int64) bool {
		for ; len(b) >= len(a); b = b[1:] {
			if slices.Equal(a, b[:len(a)]) {
				return true
			}
		}
		return false
	},
}
