package e2e

import (
	"strings"
	"testing"
)

func TestSendsAndProbes(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "sends.c")).expect(t, table{
			total:                  exchanges(13, 36+11+12+13+9+4),
			"MPI_Send":             sends(1, 1).with("e.mpisend", 1),
			"MPI_Ssend":            sends(1, 2),
			"MPI_Bsend":            sends(1, 3),
			"MPI_Rsend":            sends(1, 4),
			"MPI_Isend":            sends(4, 5+11+12+13),
			"MPI_Issend":           sends(1, 6),
			"MPI_Ibsend":           sends(1, 7),
			"MPI_Irsend":           sends(1, 8),
			"MPI_Waitall":          receives(8, 36).with("e.mpireceive", 8).calls(2),
			"MPI_Recv":             receives(1, 11),
			"MPI_Mrecv":            receives(1, 12),
			"MPI_Wait":             receives(1, 13),
			"MPI_Sendrecv":         exchanges(1, 9),
			"MPI_Sendrecv_replace": exchanges(1, 4),
			"MPI_Irecv":            silent().calls(8),
			"MPI_Imrecv":           silent().calls(1),
			"MPI_Probe":            silent().calls(1),
			"MPI_Mprobe":           silent().calls(1),
			"MPI_Iprobe":           silent(),
			"MPI_Improbe":          silent(),
			"send_modes":           exchanges(8, 36).calls(19).with("i.mpiother", 8+1+1).with("e.mpisend", 0),
			"both_ways":            exchanges(2, 13).calls(2).with("i.mpiother", 0),
			"fruitless_polls":      silent().calls(1000).with("i.mpiother", 1000),
			"local_queries":        silent().calls(1),
		}.times(2))
	})
}

func TestCompletionCalls(t *testing.T) {
	const rounds, ways = 2, 8
	want := table{
		"post": sends(rounds*ways*3, rounds*ways*60),
		"peek": silent(),
	}
	for _, call := range []string{"Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany", "Testsome"} {
		want["by_"+strings.ToLower(call)] = receives(rounds*3, rounds*60)
		want["MPI_"+call] = values{"e.mpireceive": rounds * 3}
	}
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "completion.c")).expect(t, want.times(2))
	})
}

func TestPersistentRequests(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "persistent.c")).expect(t, table{
			total:                   exchanges(14, 13*12+4),
			"prepare":               silent(),
			"release":               silent(),
			"inactive":              silent().calls(8),
			"restarted":             exchanges(12, 12*12),
			"finish":                receives(12, 12*12),
			"MPI_Start":             sends(5, 5*12),
			"MPI_Startall":          sends(8, 8*12),
			"cancelled_then_reused": exchanges(1, 12),
			"recycled_handles":      exchanges(1, 4),
			"with_nobody":           silent().calls(2),
		}.times(2))
	})
}

func TestWhatIsNoMessage(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "no_message.c"))
		want := table{
			"null_peer":          silent().calls(7).with("i.mpiother", 7),
			"null_request":       silent().calls(3),
			"cancelled":          silent().calls(3),
			"cancelled_too_late": exchanges(1, 12),
			"rejected":           silent().calls(8).with("i.mpiother", 8),
			"truncated":          sends(2, 32),
			"partly_truncated":   traffic(2, 24, 1, 8),
		}.times(2)
		want["half_null"] = exchanges(1, 8).calls(2)
		run.expect(t, want)
	})
}

func TestElusiveRequests(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "requests.c")).expect(t, table{
			"empty":              exchanges(1, 0),
			"to_self":            exchanges(1, 8),
			"short_receive":      exchanges(1, 12),
			"freed_send":         exchanges(1, 16),
			"freed_receive":      traffic(2, 4+20, 1, 20),
			"copied_handles":     exchanges(1, 24),
			"freed_datatype":     exchanges(2, 48+20),
			"freed_communicator": exchanges(1, 28),
			"thousands":          exchanges(3000, 3000*4).calls(6001),
			"posting_thread":     sends(1, 32),
			"finishing_thread":   receives(1, 32),
		}.times(2))
	})
}

func TestBytesPastFourGibibytes(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 1, mpi.compile(t, "gigabytes.c")).expect(t, table{total: exchanges(4100, 4100<<20)})
	})
}

func TestCollectivesAreCallsAndNoMessages(t *testing.T) {
	want := table{
		total:                silent(),
		"rooted":             silent().calls(6),
		"rooted_in_place":    silent().calls(5),
		"symmetric":          silent().calls(11).with("i.mpiother", 11),
		"symmetric_in_place": silent().calls(10),
		"neighbours":         silent().calls(5),
		"non_blocking":       silent().calls(3),
	}
	for _, plainAndInPlace := range []string{
		"Reduce", "Gather", "Gatherv", "Scatter", "Scatterv", "Allreduce", "Allgather", "Allgatherv",
		"Alltoall", "Alltoallv", "Alltoallw", "Reduce_scatter", "Reduce_scatter_block", "Scan", "Exscan",
	} {
		want["MPI_"+plainAndInPlace] = values{"e.mpicalls": 2}
	}
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "collectives.c")).expect(t, want.times(2))
	})
}
