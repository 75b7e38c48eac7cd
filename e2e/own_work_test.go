package e2e

import (
	"path/filepath"
	"regexp"
	"testing"
)

var collectorCalls = regexp.MustCompile(`sigmask|getcontext|_dl_find_object|dlsym|dladdr|getauxval|syscall`)

// Learning a thousand stacks is much of this program's time, so samples fall in the collector's work.
func TestWhatOnlyTheCollectorCallsNeverShows(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.recordFast(t, mpi.compile(t, "many_stacks.c"))
		run.expect(t, table{"bit_9": exchanges(5*1024, 5*1024*1023/2)})
		for name := range byName(t, run.rows(t, "-filters", `FNAME("bit_9") SOME IN USTACK`, "-metrics", "i.totalcpu", "-functions")) {
			if collectorCalls.MatchString(name) {
				t.Errorf("%s shows", name)
			}
		}
	})
}

func TestAbortIsNamedWhenCallsAreNotRecorded(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "unseen_abort.c")
		for name, args := range map[string][]string{
			"paused":   append([]string{"--"}, mpi.launch(t, 1, program, "pause")...),
			"untraced": append([]string{"-m", "off", "--"}, mpi.launch(t, 1, program)...),
		} {
			t.Run(name, func(t *testing.T) {
				run := mpi.recordAnyEnd(t, filepath.Join(t.TempDir(), "run.er"), args...)
				run.expectStatus(t, 0, map[string]string{"call": "MPI_Abort", "process": "called MPI_Abort"})
			})
		}
	})
}
