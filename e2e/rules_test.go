package e2e

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// eachMPI4 leaves out Debian's Open MPI, which has no partitioned requests, MPI_Isendrecv or sessions.
func eachMPI4(t *testing.T, test func(t *testing.T, mpi *library)) {
	for _, mpi := range libraries() {
		if mpi != debianOpenMPI {
			t.Run(mpi.name, func(t *testing.T) { test(t, mpi) })
		}
	}
}

// stamps returns the moments that a program of testdata/programs/rules printed under a name, in order.
func (r *recording) stamps(t *testing.T, name string) []float64 {
	t.Helper()
	var moments []float64
	for line := range strings.Lines(r.stdout) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), name+","); ok {
			moments = append(moments, number(t, text))
		}
	}
	if len(moments) == 0 {
		t.Fatalf("the program printed no %s:\n%s", name, r.stdout)
	}
	slices.Sort(moments)
	return moments
}

// expectSeconds allows for a rank that loses its core between reading its clock and calling MPI.
func expectSeconds(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.03 {
		t.Errorf("%s is %.4f s; by the program's clock it is %.4f s", what, got, want)
	}
}

// operations returns a rank's operations of one kind, thread by thread, and the function that made each.
func (r *recording) operations(t *testing.T, rank int, kind experiment.OpKind) (ops []experiment.Op, functions []string) {
	t.Helper()
	e := r.open(t)
	for _, stream := range e.Processes[rank].Streams {
		for cursor := stream.Events(); cursor.Next(); {
			for _, op := range cursor.Event().Ops {
				if op.Kind != kind {
					continue
				}
				function := ""
				if stack := cursor.Event().Stack; stack != 0 {
					function = e.Leaf(stack)[0].Function
				}
				ops, functions = append(ops, op), append(functions, function)
			}
		}
	}
	return ops, functions
}

// pairs returns each message with both ends, as "from>to:bytes", sorted.
func (r *recording) pairs(t *testing.T) []string {
	t.Helper()
	var pairs []string
	for _, m := range r.rows(t, "-messages") {
		if m["send_time"] != "" && m["receive_time"] != "" {
			pairs = append(pairs, m["from"]+">"+m["to"]+":"+m["bytes"])
		}
	}
	slices.Sort(pairs)
	return pairs
}

func expectList[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestRulesThreadsShareAChannel(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "rules/pool.c")
		for _, command := range [][]string{{program}, {program, "different"}} {
			run := mpi.record(t, 2, command...)
			run.report(t, "-verify")
			asked, sent := run.stamps(t, "asked"), run.stamps(t, "sent")
			var waited float64
			for i := range sent {
				waited += max(0, sent[i]-asked[i])
			}
			got := run.functions(t, "i.mpilatesender")["worker"]["i.mpilatesender"]
			expectSeconds(t, "the mean wait of a thread", got/3, waited/3)
			if pairs := run.pairs(t); len(pairs) != 6 {
				t.Errorf("the pairs are %q, want 6", pairs)
			}
		}
	})
}

func TestRulesNobodyWaitsForALaterArrival(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 3, mpi.compile(t, "rules/sparse.c"))
		first, awaited := run.stamps(t, "first")[0], run.stamps(t, "partner")[0]
		// Some libraries hold a rank for those that it exchanges nothing with.
		if outsider := run.stamps(t, "outsider")[0]; outsider < run.stamps(t, "left")[0] {
			awaited = max(awaited, outsider)
		}
		got := byName(t, run.rows(t, "-rank_select", "0", "-metrics", "i.mpicollwait", "-functions"))
		expectSeconds(t, "the wait of rank 0", got["exchange"]["i.mpicollwait"], max(0, awaited-first))
	})
}

func TestRulesPartitionedRequests(t *testing.T) {
	eachMPI4(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "rules/partitioned.c")
		whole, paused := mpi.record(t, 2, program), mpi.record(t, 2, program, "pause")
		t.Run("recorded", func(t *testing.T) {
			for _, run := range []*recording{whole, paused} {
				for rank, want := range [][]int64{{2, 1, 2, 1}, {1, 2, 1, 2}} {
					var numbers []int64
					ops, _ := run.operations(t, rank, experiment.OpPartitioned)
					for _, op := range ops {
						numbers = append(numbers, op.Count)
					}
					expectList(t, "the numbers of the starts", numbers, want...)
				}
			}
			starts, _ := paused.operations(t, 0, experiment.OpPartitioned)
			ready, functions := paused.operations(t, 0, experiment.OpReady)
			if expectList(t, "the ready calls", functions, "MPI_Pready_list", "MPI_Pready_range", "MPI_Pready"); t.Failed() {
				return
			}
			expectList(t, "their requests", []experiment.RequestID{ready[0].Request, ready[1].Request, ready[2].Request},
				starts[2].Request, starts[3].Request, starts[3].Request)
			if skipped, _ := paused.operations(t, 0, experiment.OpSkippedSends); len(skipped) != 1 || skipped[0].Count != 1 {
				t.Errorf("the tallies are %v, want the one ordinary message", skipped)
			}
			whole.expect(t, table{total: exchanges(2*3, 2*4*(3*2+2*50+7))})
			paused.expect(t, table{"give": sends(3, 4*(3*2+2*50+7))})
		})
		t.Run("matched", func(t *testing.T) {
			whole.report(t, "-verify")
			expectList(t, "the pairs", whole.pairs(t), "0>1:24", "0>1:24", "0>1:28", "0>1:28", "0>1:400", "0>1:400")
			for _, run := range []*recording{whole, paused} {
				got := run.functions(t, "i.mpilatesender")["await_late"]["i.mpilatesender"]
				expectSeconds(t, "the wait for the last partition", got, max(0, run.stamps(t, "ready")[0]-run.stamps(t, "waiting")[0]))
			}
		})
	})
}

func TestRulesBufferedSendsNeverWait(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "rules/buffered.c"))
		t.Run("recorded", func(t *testing.T) {
			_, functions := run.operations(t, 0, experiment.OpBuffered)
			expectList(t, "the marked calls", functions, "MPI_Start")
		})
		t.Run("matched", func(t *testing.T) {
			want := sends(1, 16<<20).with("i.mpilatereceiver", 0)
			run.expect(t, table{"blocking": want, "immediate": want, "persistent": want})
		})
	})
}

func TestRulesExchangeIntoMoreRoom(t *testing.T) {
	eachMPI4(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "rules/exchange.c")
		run := mpi.record(t, 2, program)
		t.Run("recorded", func(t *testing.T) {
			_, functions := run.operations(t, 1, experiment.OpDone)
			expectList(t, "the ends of sends", functions, "MPI_Wait")
			wild := mpi.record(t, 2, program, "wildcards")
			wild.expect(t, table{"both_ways": {"i.mpisend": 2, "i.mpireceive": 2}})
			if len(wild.pairs(t)) != 2 {
				expectMention(t, strings.Join(wild.open(t).Warnings, "\n"), "MPI_Isendrecv with a wildcard")
			}
		})
		t.Run("matched", func(t *testing.T) {
			run.report(t, "-verify")
			run.expect(t, table{"both_ways": exchanges(2, 4*(2+5)), "one_way": exchanges(1, 4*3)})
		})
	})
}

func TestRulesNullNeighboursMoveNothing(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "rules/borders.c"))
		for rank := range 2 {
			var shares []int64
			ops, _ := run.operations(t, rank, experiment.OpCollective)
			for _, op := range ops {
				if op.Pattern == experiment.Neighbours {
					shares = append(shares, op.Bytes)
				}
			}
			expectList(t, "the bytes", shares, 4*2, 4*3, 4*5, 4*3, 2*3, 4*7, 0, 0, 0, 0, 0, 0)
		}
	})
}

func TestRulesSessions(t *testing.T) {
	eachMPI4(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "rules/sessions.c")
		scripts := map[string]string{
			"alone": "(ss)", "nested": "((sS)s)", "inside": "[w(s)w]", "around": "(s[ws]s)", "outlasting": "[w(s]s)",
		}
		// MPICH 4 and Open MPI 5 crash when they start again, with or without the collector.
		if strings.HasPrefix(mpi.name, "mpich") && mpi != debianMPICH {
			scripts["in turn"], scripts["before"] = "(s)(s)", "(s)[w]"
		}
		t.Run("launched by collect", func(t *testing.T) {
			mpi.recordWith(t, "-np", "2", program, "(s)").expect(t, table{total: exchanges(2, 2*4*3)})
		})
		t.Run("a late end", func(t *testing.T) {
			run := mpi.record(t, 2, program, "(s.)")
			run.report(t, "-verify")
			ending, got := run.stamps(t, "ending"), run.functions(t, "e.mpicollwait:e.mpitime")["MPI_Session_finalize"]
			// A library need not hold the early rank, which then has waited for nobody.
			if late := ending[1] - ending[0]; got["e.mpitime"] >= late {
				expectSeconds(t, "the wait in MPI_Session_finalize", got["e.mpicollwait"], late)
			}
		})
		t.Run("left open", func(t *testing.T) {
			run := &recording{path: filepath.Join(t.TempDir(), "run.er")}
			c := collect(t, slices.Concat([]string{"-o", run.path, "--"}, mpi.launch(t, 1, program, "(()"))...)
			c.env = mpi.env
			run.result = c.try(t)
			if e := run.open(t); e.Fate(e.Processes[0]) != experiment.Quit {
				t.Errorf("the rank's fate is %q, want %q", e.Fate(e.Processes[0]), experiment.Quit)
			}
		})
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			t.Run(name, func(t *testing.T) {
				script := scripts[name]
				run := mpi.record(t, 2, program, script)
				rounds := strings.Count(strings.ToLower(script), "s") + strings.Count(script, "w")
				run.expect(t, table{total: exchanges(1, 4*3)}.times(float64(2*rounds)))
				run.report(t, "-verify")
				expectList(t, "the pairs", run.pairs(t),
					slices.Concat(slices.Repeat([]string{"0>1:12"}, rounds), slices.Repeat([]string{"1>0:12"}, rounds))...)
				e := run.open(t)
				if len(e.Jobs) != 1 || len(e.Processes) != 2 || !e.Processes[0].Finalized || len(e.Incomplete()) > 0 {
					t.Errorf("want one whole job of two ranks; got %v, %q", e.Jobs, e.Incomplete())
				}
			})
		}
	})
}
