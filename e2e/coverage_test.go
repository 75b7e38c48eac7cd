package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// transferred is the bytes of one-sided and file calls, with no message.
func transferred(put, got, written, read float64) values {
	return silent().with("i.mpibytesput", put).with("i.mpibytesget", got).
		with("i.mpibyteswritten", written).with("i.mpibytesread", read)
}

func TestCoverageOfWindowsAndFiles(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "coverage_transfers.c"), filepath.Join(t.TempDir(), "data"))
		run.expect(t, table{
			"fenced":      transferred(4*(10+3), 4*7, 0, 0).calls(6).with("i.mpiother", 6),
			"locked":      transferred(4*(5+2), 4*(6+2+1), 0, 0).calls(7),
			"writes":      transferred(0, 0, 4*(20+5), 0).calls(6),
			"short_read":  transferred(0, 0, 0, 200-188).calls(1),
			"later_reads": transferred(0, 0, 0, 4*(9+4)).calls(4),
			total:         silent(),
		}.times(2))
	})
}

func TestCoverageOfWindowsAndFilesInFortran(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "coverage_transfers.f90"), filepath.Join(t.TempDir(), "data"))
		run.expect(t, table{
			"MPI_Put":               transferred(4*6, 0, 0, 0).calls(1),
			"MPI_File_write_at_all": transferred(0, 0, 4*10, 0).calls(1),
			total:                   transferred(4*6, 0, 4*10, 0),
		}.times(2))
	})
}

func TestCoverageOfCollectivesAndNewerMessages(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "coverage_communication.c"))
		want := table{
			"immediate":  silent().calls(3),
			"persistent": silent().calls(1 + 3*2 + 1),
			"neighbours": silent().calls(4),
			"across":     exchanges(1, 4*11).calls(4),
		}
		if strings.Contains(run.stdout, "has partitioned") {
			want["exchange"] = exchanges(2, 4*(6+2)).calls(4)
			want["partitioned"] = exchanges(2, 2*4*4*5).calls(2 + 2*3 + 2)
		}
		if strings.Contains(run.stdout, "has large") {
			want["large"] = exchanges(1, 4*9).calls(2)
		}
		run.expect(t, want.times(2))
		for _, process := range run.open(t).Processes {
			if len(process.Neighbours) != 2 {
				t.Errorf("rank %d has neighbours %v; want those of a line and a graph", process.Rank, process.Neighbours)
			}
			for _, sources := range process.Neighbours {
				if len(sources) != 1 || sources[0] != 1-process.Rank {
					t.Errorf("rank %d receives from %v; want the other rank", process.Rank, sources)
				}
			}
		}
	})
}
