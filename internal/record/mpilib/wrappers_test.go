package mpilib

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

func TestEachKindOfCompilerWrapper(t *testing.T) {
	for _, c := range []struct {
		name, library, wrapper, query, prints string // %[1]s stands for the installation
		want                                  []string
	}{
		{"Intel", "libmpi.so", "bin/mpicc", "-show", `gcc -I'%[1]s/include' -L'%[1]s/lib' -Xlinker -rpath -Xlinker '%[1]s/lib' -lmpi`, nil},
		{"standard ABI", "libmpi_abi.so", "bin/mpicc_abi", "-show", `cc -DMPI_ABI -I"%[1]s/include" -L"%[1]s/lib" -lmpi_abi`, []string{"-DMPI_ABI"}},
		{"Cray", "libmpi_gnu_123.so", "craype/cc", "--cray-print-opts=all",
			`-I'%[1]s/include' -L'%[1]s/lib' -Wl,--as-needed,-lsci_gnu_mpi,--no-as-needed -Wl,--as-needed,-lmpi_gnu_123,--no-as-needed`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			prefix, path := install(t, "an mpi")
			if err := os.Rename(path, prefix+"/lib/"+c.library); err != nil {
				t.Fatal(err)
			}
			library, err := Open(prefix + "/lib/" + c.library)
			if err != nil {
				t.Fatal(err)
			}
			write(t, prefix+"/"+c.wrapper, fmt.Sprintf("#!/bin/sh\n[ \"$1\" = %s ] && echo %q\n", c.query, fmt.Sprintf(c.prints, prefix)))
			t.Setenv(MpiccVariable, "")
			t.Setenv("CRAYPE_VERSION", "2.7")
			t.Setenv("PATH", prefix+"/craype")
			if flags, err := library.IncludeFlags(); err != nil || !slices.Equal(flags, append(c.want, "-I"+prefix+"/include")) {
				t.Errorf("got %q, %v", flags, err)
			}
		})
	}
}
