package collector

import (
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestCrossCompilesForArm64(t *testing.T) {
	// Several distributions turn on pointer authentication and branch targets by default.
	const protected = "-mbranch-protection=standard"
	cc := testenv.Program(t, "aarch64-linux-gnu-gcc")
	compile(t, cc, Preload(nil), protected, "-Wl,--no-undefined")
	eachCompiler(t, func(t *testing.T, mpicc string) {
		// This machine's mpi.h serves, since both are 64-bit.
		shown, err := exec.Command(mpicc, "-show").Output()
		if err != nil {
			t.Fatal(err)
		}
		includes, names := regexp.MustCompile(`-I/\S+`).FindAllString(string(shown), -1), declared(t, mpicc)
		compile(t, cc, Wrappers(func(symbol string) bool { return slices.Contains(names, symbol) }), append(includes, protected)...)
	})
}
