package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestStandardABI(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		if _, err := os.Stat(mpi.prefix + "mpicc_abi"); err != nil {
			t.Skip("the library has no standard ABI")
		}
		site := newLaunchSite(t, mpi)
		site.env = append(site.env, "MPICC="+mpi.prefix+"mpicc_abi", "SOURCE="+source("launched.c"))
		site.shell(`$MPICC $SOURCE -o $APP && $COLLECT -np 2 $APP && WAITALL_MPICC=$MPICC $COLLECT sh -c '$MPIRUN -np 2 $APP'`).run(t)
		site.holds(t, "test.1.er", 1, 2)
		site.holds(t, "test.2.er", 1, 2)
	})
}

// TestOtherLaunchers covers Intel MPI and MVAPICH, whose installations make test-conda names.
func TestOtherLaunchers(t *testing.T) {
	for _, variable := range []string{"WAITALL_TEST_INTEL", "WAITALL_TEST_MVAPICH"} {
		t.Run(variable, func(t *testing.T) {
			prefix := os.Getenv(variable)
			if prefix == "" {
				t.Skip("make test-conda runs this")
			}
			site := launchSite{dir: t.TempDir(), env: []string{
				"COLLECT=" + product(t, "collect"), "MPIRUN=mpirun", "SOURCE=" + source("launched.c"),
				"MPICH_CC=gcc", "LD_RUN_PATH=" + prefix + "/lib",
			}}
			path := prefix + "/bin:" + os.Getenv("PATH")
			if variable == "WAITALL_TEST_INTEL" {
				// The runtime comes without mpicc and mpi.h. MPICH's header has the same ABI.
				testenv.Program(t, "mpicc.mpich")
				flags := fmt.Sprintf(`-I'/usr/include/x86_64-linux-gnu/mpich' -L'%s/lib' -lmpi`, prefix)
				mpicc := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = -show ] && exec echo \"gcc %s\"\nexec gcc \"$@\" %[1]s\n", flags)
				if err := os.WriteFile(filepath.Join(site.dir, "mpicc"), []byte(mpicc), 0o700); err != nil {
					t.Fatal(err)
				}
				path = site.dir + ":" + path
				site.env = append(site.env, "MPIEXEC=mpiexec") // Its mpirun is a script, which dies of a signal.
				site.env = append(site.env, "I_MPI_ROOT="+prefix, "I_MPI_FABRICS=shm", "LD_LIBRARY_PATH="+prefix+"/lib")
			}
			site.env = append(site.env, "PATH="+path)
			site.shell(`mpicc $SOURCE -o app`).run(t)
			site.env = append(site.env, "APP="+filepath.Join(site.dir, "app"))
			checkLaunchForms(t, site)
			site.shell(`$MPIRUN -np 3 $COLLECT $APP`).run(t)
			site.holds(t, "test.1.er", 1, 3)
			checkFailingRanks(t, site, "$MPIRUN -np 2")
			checkToggles(t, site)
		})
	}
}
