package e2e

import (
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// finding returns the row of -diagnose with that kind and subject, or nil.
func (r *recording) finding(t *testing.T, kind, subject string) map[string]string {
	t.Helper()
	for _, row := range r.rows(t, "-diagnose") {
		if row["kind"] == kind && row["subject"] == subject {
			return row
		}
	}
	return nil
}

// firstFinding checks the kind and subject of the first row of -diagnose, and that it has some phrases.
func (r *recording) firstFinding(t *testing.T, kind, subject string, phrases ...string) map[string]string {
	t.Helper()
	rows := r.rows(t, "-diagnose")
	if len(rows) == 0 || rows[0]["kind"] != kind || rows[0]["subject"] != subject || rows[0]["advice"] == "" {
		t.Fatalf("want advice on %s in %q first, got %v", kind, subject, rows)
	}
	for _, phrase := range phrases {
		if text := rows[0]["finding"] + " " + rows[0]["evidence"]; !strings.Contains(text, phrase) {
			t.Errorf("%q is not in: %s", phrase, text)
		}
	}
	return rows[0]
}

// Each gain is judged by a second run that follows the advice.
func TestFindingsNameASimulatedFaultAndItsGain(t *testing.T) {
	program := compileGo(t, "findings/simulated")
	for _, c := range []struct{ kind, subject, options, phrase string }{
		{"delay", "main.assemble", "", "on rank 2 makes 3 ranks wait"},
		{"moving", "main.refine", "", "on ranks 0-3"},
		{"serial", "main.factorise", "", "Only rank 0"},
		{"chain", "main.sweep", "", "on ranks 0-2"},
		{"late_receiver", "main.handOver", "", "still in main.update"},
		{"tiny_messages", "main.exchange", "--latency 20us", "16,000 small messages, of 8 B"},
		{"small_collectives", "main.project", "--latency 20us", "4,008 small collectives"},
		{"bandwidth", "main.shift", "--bandwidth 100MB/s", "pieces of 684 KiB"},
		{"polling", "main.search", "", "640,000 calls"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			t.Parallel()
			args := append(strings.Fields(c.options), "--", program)
			slow, fixed := record(t, append(args, c.kind)...), record(t, append(args, "-fixed", c.kind)...)
			row := slow.firstFinding(t, c.kind, c.subject, c.phrase)
			gain, gained := number(t, row["gain"]), slow.length(t)-fixed.length(t)
			if !strings.Contains(row["evidence"], "at most") {
				expectNear(t, "the gain", gain, gained, 0.25)
			} else if gain+1e-9 < gained || gain >= 2*gained {
				t.Errorf("it was to gain at most %g s, and gained %g s", gain, gained)
			}
			if all := slow.rows(t, "-diagnose"); len(all) != 1 {
				t.Errorf("one cause has the findings %v", all)
			}
			if all := fixed.rows(t, "-diagnose"); len(all) != 1 || all[0]["kind"] != "sound" {
				t.Errorf("the fixed run has the findings %v", all)
			}
		})
	}
	t.Run("sound", func(t *testing.T) {
		run := record(t, "--", program, "sound")
		gained := run.length(t) - record(t, "--", program, "-fixed", "sound").length(t)
		run.firstFinding(t, "sound", "main.integrate", "would save "+strconv.FormatFloat(1000*gained, 'f', 0, 64)+" ms")
	})
	for _, c := range [][]string{
		{"deadlock", "main.swap", "probably a deadlock", "rank 0 waits for rank 1, rank 1 waits for rank 0, rank 2 waits for rank 3"},
		{"death", "main.verify", "probably for rank 1", "Ranks 0,2-3: in MPI_Allreduce, called from main.converge"},
	} {
		t.Run(c[0], func(t *testing.T) {
			run := &recording{path: filepath.Join(t.TempDir(), "run.er")}
			run.result = collect(t, "-o", run.path, "--", program, c[0]).try(t)
			run.firstFinding(t, "stopped", c[1], c[2:]...)
			record(t, "--", program, "-fixed", c[0]).firstFinding(t, "sound", "main.smooth")
		})
	}
}

// A busy machine adds a finding of its own and changes every gain, so this asks only what is found.
func TestFindingsNameARealFault(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("threads need two cores")
	}
	program := debianOpenMPI.compile(t, "findings/real.c", "-fopenmp")
	for _, c := range []struct {
		fault, kind, subject string
		ranks                int
	}{
		{"oversubscribed", "oversubscribed", "", 1},
		{"binding", "binding", "", 1},
		{"output", "output", "save", 1},
		{"funnelled_output", "funnelled_output", "checkpoint", 2},
		{"sleep", "sleep", "settle", 1},
		{"critical", "locks", "tally", 1},
		{"mutex", "locks", "fill", 1},
		{"idle_threads", "idle_threads", "reorder", 1},
		{"uneven_region", "uneven_region", "triangle", 1},
		{"startup", "startup", "read_input", 1},
		{"too_short", "too_short", "", 1},
	} {
		t.Run(c.fault, func(t *testing.T) {
			var launcher []string
			if c.fault == "binding" {
				launcher = []string{testenv.Program(t, "taskset"), "-c", firstCore(t)}
			}
			slow := debianOpenMPI.record(t, c.ranks, slices.Concat(launcher, []string{program, c.fault})...)
			if c.fault == "oversubscribed" && slow.open(t).Processes[0].Placement.Quota > 0 {
				t.Skip("a CPU quota is the nearer cause")
			}
			if slow.finding(t, c.kind, c.subject)["advice"] == "" {
				t.Errorf("want advice on %s in %q, got:\n%s", c.kind, c.subject, slow.report(t, "-diagnose"))
			}
			// Other processes can make even work uneven.
			if c.fault != "uneven_region" {
				if row := debianOpenMPI.record(t, c.ranks, program, c.fault, "fixed").finding(t, c.kind, c.subject); row != nil {
					t.Errorf("the fixed run has %v", row)
				}
			}
		})
	}
}

func TestFindingsSayWhereAHungJobStood(t *testing.T) {
	job := startHungJob(t, debianOpenMPI, debianOpenMPI.compile(t, "dying.c"), "hang", "MPI_Wait")
	awaitCondition(t, "the waits to be long", func() bool {
		return strings.Contains(erprint(t, "-diagnose", job.path).try(t).stdout, "probably a deadlock")
	})
	job.signal(t, job.collect, syscall.SIGTERM)
	job.awaitRanks(t)
	job.firstFinding(t, "stopped", "stuck_receiving", "probably a deadlock",
		"Rank 0: in MPI_Recv, called from stuck_receiving", "waiting for rank 1", "Rank 1: in MPI_Wait, called from stuck_waiting", "waiting for rank 0")
}

// firstCore returns a core that this process may use.
func firstCore(t *testing.T) string {
	t.Helper()
	_, list, _ := strings.Cut(command{args: []string{"grep", "Cpus_allowed_list", "/proc/self/status"}}.run(t).stdout, "\t")
	return list[:strings.IndexAny(list, ",-\n")]
}
