package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// columns returns some columns of a report, a row to a string.
func (r *recording) columns(t *testing.T, command string, keys ...string) (rows []string) {
	t.Helper()
	for _, row := range r.rows(t, command) {
		var cells []string
		for _, key := range keys {
			cells = append(cells, row[key])
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

// named describes the communicators, windows and files that have a name.
func (r *recording) named(t *testing.T) (comms []string) {
	t.Helper()
	e := r.open(t)
	for id := range experiment.CommID(e.CommCount()) {
		if comm := e.Comm(id); comm.Name != "" {
			comms = append(comms, fmt.Sprint(comm.Kind, " ", comm.Name, " ", e.Leaf(comm.Creator)[0].Function))
		}
	}
	return comms
}

// expectOwnClocks holds rank 0's waiting in each step to what the program measured.
func expectOwnClocks(t *testing.T, run *recording, steps int) {
	t.Helper()
	got := byName(t, run.rows(t, "-rank_select", "0", "-metrics", "i.mpitime:i.mpiwait:i.mpicollwait:i.mpilatesender:i.mpilatereceiver", "-functions"))
	kinds := map[string]string{
		"late_post": "i.mpilatereceiver", "late_origin": "i.mpilatesender", "polled": "i.mpilatesender", "after_pause": "i.mpilatesender",
	}
	for line := range strings.Lines(run.stdout) {
		var step string
		var late, length float64
		if _, err := fmt.Sscanf(line, "step %s %f %f", &step, &late, &length); err != nil {
			continue
		}
		steps--
		// What the step spent outside MPI is no waiting. The rest allows for the ticks' calibration.
		const rounding = 0.0005
		least := late - (length - got[step]["i.mpitime"])
		got.between(t, step, cmp.Or(kinds[step], "i.mpicollwait"), least-rounding, length+rounding)
	}
	if steps != 0 {
		t.Errorf("%d steps are missing from:\n%s", steps, run.stdout)
	}
}

func TestWindowsAndFiles(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program, path := mpi.compile(t, "windows.c"), filepath.Join(t.TempDir(), "out, 1.bin")
		run := mpi.record(t, 2, program, path)
		run.report(t, "-verify")
		expectOwnClocks(t, run, 13)
		run.expect(t, table{total: silent().with("i.mpipayload", 13*8)})
		expectList(t, "the messages", run.columns(t, "-messages"))
		expectList(t, "the matrix", run.columns(t, "-matrix"))
		if text := run.report(t, "-matrix"); !strings.Contains(text, "-putmatrix") {
			t.Errorf("the matrix does not point to the puts:\n%s", text)
		}
		expectList(t, "the puts", run.columns(t, "-putmatrix", "origin", "target", "calls", "bytes"), "0 1 1 4", "1 0 2 16")
		expectList(t, "the gets", run.columns(t, "-getmatrix", "origin", "target", "calls", "bytes"), "0 1 1 4")
		expectList(t, "the files", run.columns(t, "-files", "name", "calls", "bytes_written", "bytes_read"), path+" 18 48 24")
		expectList(t, "the names", run.named(t), "0 reversed MPI_Comm_split", "1 halo MPI_Win_create", "2 "+path+" MPI_File_open")

		file, sums := run.rows(t, "-files")[0], values{}
		for name, row := range run.functions(t, "e.mpitime", "e.mpiwait") {
			if strings.HasPrefix(name, "MPI_File_") || name == "MPI_Wait" {
				sums["time"], sums["wait"] = sums["time"]+row["e.mpitime"], sums["wait"]+row["e.mpiwait"]
			}
		}
		for key, sum := range sums {
			expectMilliseconds(t, "the file's "+key, number(t, file[key]), 1000*sum)
		}
		// The slower of two ranks has from half to all of the time.
		if rate := number(t, file["bytes_per_second"]); rate+1 < 72/sums["time"] || rate > 2*72/sums["time"] {
			t.Errorf("72 bytes in %g s of two ranks make %g a second", sums["time"], rate)
		}
		expectOwnClocks(t, mpi.record(t, 2, program, path, "pause"), 14)
	})
}

func TestWindowsAndFilesFromFortran(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		path := filepath.Join(t.TempDir(), "out.bin")
		run := mpi.record(t, 2, mpi.compile(t, "windows.f90"), path)
		run.report(t, "-verify")
		expectList(t, "the puts", run.columns(t, "-putmatrix", "origin", "target", "bytes"), "0 1 4", "1 0 4")
		expectList(t, "the files", run.columns(t, "-files", "name", "calls", "bytes_written"), path+" 6 16")
		expectList(t, "the names", run.named(t), "0 copy MPI_Comm_dup", "1 halo MPI_Win_create", "2 "+path+" MPI_File_open")
	})
}

func payloads(bytes map[string]float64) table {
	want := table{}
	for name, value := range bytes {
		want[name] = values{"i.mpipayload": value}
	}
	return want
}

func TestPayloads(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 3, mpi.compile(t, "payloads.c")).expect(t, payloads(map[string]float64{
			"scatterv_in_place": 1 + 2 + 4, "gather_in_place": 3 * 5, "alltoall_in_place": 3 * 3 * 2, "started": 11, "persistent": 2 * 7,
			"inter_bcast": 13, "inter_gather": 3, "inter_scatter": 2 * 5, "inter_alltoall": (1 + 1 + 2) * 6,
		}))
	})
	t.Run("simulated", func(t *testing.T) {
		record(t, "-np", "3", "--", compileGo(t, "payloads")).expect(t, payloads(map[string]float64{
			"MPI_Bcast": 5, "MPI_Ibcast": 5, "MPI_Scatter": 3 * 5, "MPI_Scatterv": 1 + 2 + 4, "MPI_Gather": 3 * 5, "MPI_Alltoall": 3 * 3 * 5,
		}))
	})
}
