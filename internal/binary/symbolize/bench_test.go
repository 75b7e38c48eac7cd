package symbolize

import (
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// BenchmarkSystemLibraries resolves 500 addresses spread over each library of a LAMMPS run.
func BenchmarkSystemLibraries(b *testing.B) {
	for _, name := range []string{"liblammps.so.0", "libc.so.6", "libstdc++.so.6", "libmpi.so.40"} {
		b.Run(name, func(b *testing.B) {
			paths, _ := filepath.Glob("/usr/lib/*-linux-gnu/" + name)
			if len(paths) == 0 {
				testenv.Missing(b, name)
			}
			object, code := recorded(b, paths[0]), codeAddresses(b, paths[0])
			addresses := make([]uint64, 500)
			for i := range addresses {
				addresses[i] = code[len(code)/len(addresses)*i]
			}
			for b.Loop() {
				_, problem := resolve(object, addresses)
				check(b, problem)
			}
		})
	}
}
