package e2e

import (
	"math"
	"slices"
	"strconv"
	"testing"
)

// A paperCase is a case of testdata/programs/waits and its values in milliseconds, worked out by hand.
type paperCase struct {
	name      string
	ranks     int
	functions table
	// waits and delays hold a value for each rank.
	waits, delays []float64
}

func blamed(delay, onPath float64) values { return values{"i.mpidelay": delay, "i.critpath": onPath} }

func waited(sender, receiver, collective float64) values {
	return values{
		"i.mpilatesender": sender, "i.mpilatereceiver": receiver, "i.mpicollwait": collective,
		"i.mpiwait": sender + receiver + collective, "i.mpiwork": 0,
	}
}

var paperCases = []paperCase{
	{"chain", 4, table{
		"MPI_Recv": waited(3*30, 0, 0), total: blamed(3*30, 10+30+5),
		"main.common": blamed(0, 10), "main.slow": blamed(3*30, 30), "main.finish": blamed(0, 5),
	}, []float64{0, 30, 30, 30}, []float64{3 * 30, 0, 0, 0}},
	{"broadcast", 3, table{
		"MPI_Bcast": waited(0, 0, 20), total: blamed(20, 20+35),
		"main.slow": blamed(20, 20), "main.bystander": blamed(0, 0), "main.finish": blamed(0, 35),
	}, []float64{0, 20, 0}, []float64{20, 0, 0}},
	{"reduce", 3, table{
		"MPI_Reduce": waited(0, 0, 50), total: blamed(50, 50+5),
		"main.slow": blamed(50, 50), "main.bystander": blamed(0, 0), "main.finish": blamed(0, 5),
	}, []float64{50, 0, 0}, []float64{0, 0, 50}},
	{"waitall", 5, table{
		"MPI_Waitall": waited(40, 0, 0), total: blamed(40, 40+5),
		"main.slow": blamed(40, 40), "main.bystander": blamed(0, 0), "main.finish": blamed(0, 5),
	}, []float64{40, 0, 0, 0, 0}, []float64{0, 0, 0, 0, 40}},
	{"polling", 2, table{
		"MPI_Test": waited(3, 0, 0), total: blamed(3, 3+5),
		"main.slow": blamed(3, 3), "main.finish": blamed(0, 5),
	}, []float64{3, 0}, []float64{0, 3}},
	{"receiver", 2, table{
		"MPI_Ssend": waited(0, 30, 0), total: blamed(30, 30+5),
		"main.slow": blamed(30, 30), "main.finish": blamed(0, 5),
	}, []float64{30, 0}, []float64{0, 30}},
}

// expectMilliseconds allows for a few latencies of 1 µs, which the paper values leave out.
func expectMilliseconds(t *testing.T, what string, seconds, want float64) {
	t.Helper()
	if got := seconds * 1000; math.Abs(got-want) > 0.02 {
		t.Errorf("%s is %g ms, want %g", what, got, want)
	}
}

func TestWaitsEqualValuesOnPaper(t *testing.T) {
	program := compileGo(t, "waits")
	for _, c := range paperCases {
		t.Run(c.name, func(t *testing.T) {
			run := record(t, "-np", strconv.Itoa(c.ranks), "--", program, c.name)
			got := run.functions(t, "i.totalcpu", "i.mpilatesender", "i.mpilatereceiver", "i.mpicollwait",
				"i.mpiwait", "i.mpiwork", "i.mpidelay", "i.critpath")
			for name, row := range c.functions {
				if got[name] == nil {
					t.Errorf("%s is not listed", name)
				}
				for metric, want := range row {
					expectMilliseconds(t, metric+" of "+name, got[name][metric], want)
				}
			}
			ranks := run.rows(t, "-metrics", "e.mpiwait:e.mpidelay", "-ranks")
			if len(ranks) != c.ranks {
				t.Fatalf("-ranks lists %v", ranks)
			}
			for rank, row := range ranks {
				expectMilliseconds(t, "the wait of rank "+row["rank"], number(t, row["e.mpiwait"]), c.waits[rank])
				expectMilliseconds(t, "the delay of rank "+row["rank"], number(t, row["e.mpidelay"]), c.delays[rank])
			}
		})
	}
}

// Each rank sends 4 bytes before the pause, 8 during it and 12 after it. The second has no recorded send.
func TestMessagesPairAcrossAPause(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "paused.c"))
		var pairs []string
		for _, m := range run.rows(t, "-messages") {
			if m["send_time"] != "" && m["receive_time"] != "" {
				pairs = append(pairs, m["from"]+" to "+m["to"]+": "+m["bytes"])
			}
		}
		slices.Sort(pairs)
		if want := []string{"0 to 1: 12", "0 to 1: 4", "1 to 0: 12", "1 to 0: 4"}; !slices.Equal(pairs, want) {
			t.Errorf("the pairs are %q, want %q", pairs, want)
		}
		expectMention(t, erprint(t, "-verify", run.path).try(t).stdout, `(?i)pause`)
	})
}
