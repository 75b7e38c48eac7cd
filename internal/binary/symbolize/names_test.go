package symbolize

import "testing"

func TestFunctionName(t *testing.T) {
	for raw, want := range map[string]string{
		"solve.constprop.0.isra.0": "solve",
		"_Z5solvei.part.0.cold":    "solve(int)",
		"solve.llvm.1234":          "solve",
		"solve_._omp_fn.2":         "solve [OpenMP region 2]",
		"grid_mp_solve_":           "grid::solve",
		"_QMgridPsolve":            "grid::solve",
		"_QMgridFsolvePinner":      "grid::solve::inner",
	} {
		if got := functionName(raw, languageFortran); got != want {
			t.Errorf("functionName(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestShortName(t *testing.T) {
	for long, want := range map[string]string{
		"void a::B<int, c<d> >::f<2>(int) const":       "a::B::f",
		"(anonymous namespace)::f(void (*)(int))":      "(anonymous namespace)::f",
		"main::{lambda(int)#1}::operator()(int) const": "main::{lambda#1}::operator()",
		"S& operator<< <int>(S&, int)":                 "operator<<",
		"operator new(unsigned long)":                  "operator new",
		"f(int) [OpenMP region 0]":                     "f [OpenMP region 0]",
		"main.(*Grid).solve":                           "main.(*Grid).solve",
		"<static>@0x10 (<libfoo.so>)":                  "<static>@0x10 (<libfoo.so>)",
	} {
		if got := ShortName(long); got != want {
			t.Errorf("ShortName(%q) = %q, want %q", long, got, want)
		}
	}
}
