package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// meetAfter has each rank compute at a stack for some seconds, and then meet the others at 10 s.
func meetAfter(work ...string) (text string) {
	for rank, own := range work {
		stack, seconds, _ := strings.Cut(own, " ")
		text += fmt.Sprintf("%d call 0 0 main>MPI_Init\n%[1]d sample %[2]s %[3]s cpu=%[2]s\n", rank, seconds, stack)
		text += fmt.Sprintf("%d call %s 10 main>MPI_Barrier collective\n%[1]d call 10 10 main>MPI_Finalize\n", rank, seconds)
	}
	return text
}

func TestAFindingSaysOnlyWhatTheRunShows(t *testing.T) {
	const starved = "R sample 10 main>solve cpu=5 waitcpu time=5"
	for name, c := range map[string]struct {
		text, starts string
		says         []string
	}{
		"all ranks but one are late": {
			meetAfter("main>solve 2", "main>solve 10", "main>solve 10", "main>solve 10"),
			"delay|solve|2s|", []string{"on ranks 1-3 makes 1 rank wait", "Give rank 0 more"},
		},
		// Evened out, all the work takes 8 s. With only ocean shared, ice's ranks would need 11.
		"ranks run different code": {
			meetAfter("main>ocean 10", "main>ocean 10", "main>ice 6", "main>ice 6"),
			"delay|ocean|2s|", []string{"Give ranks 0-1 less", "other work anew", "at most"},
		},
		"no samples of a late rank": {
			"settings interval=0\n0 call 0 0 main>MPI_Init\n1 call 0 0 main>MPI_Init\n0 call 10 10 main>MPI_Barrier collective\n" +
				"1 call 2 10 main>MPI_Barrier collective\n0 call 10 10 main>MPI_Finalize\n1 call 10 10 main>MPI_Finalize",
			"delay|main|4s|", []string{"only a guess", "-p on"},
		},
		"no samples at all": {"settings interval=0\n" + eachRank(""), "sound||0s|", []string{"does not show whether", "|-efficiency"}},
		"text that stays in memory": {
			eachRank("R sample 6 main>solve cpu=6\nR sample 10 main>label>libc.so.6!snprintf cpu=4"),
			"output|label|4s|", []string{"8.00 s formatting text", "If that is for output"},
		},
		"small writes": {
			eachRank("R sample 6 main>solve cpu=6\nR sample 10 main>trace>libc.so.6!fflush>libc.so.6!write cpu=4"),
			"output|trace|4s|", []string{"writing output", "larger pieces"},
		},
		"compressed input": {
			eachRank("R sample 6 main>solve cpu=6\nR sample 10 main>load>libz.so.1!gzread>libz.so.1!crc32 cpu=4"), "input|load|4s|", nil,
		},
		"input through HDF5": {
			eachRank("R sample 6 main>solve cpu=6\nR sample 10 main>load>libhdf5.so.1!H5Dread>libhdf5.so.1!H5T_convert cpu=4"), "input|load|4s|", nil,
		},
		"MPI-IO needs no samples": {
			eachRank("R sample 6 main>solve cpu=6\nR call 6 10 main>save>MPI_File_write_at"), "output|save|4s|", []string{"40% of all ranks' time. Its time"},
		},
		"new communicators": {
			eachRank("R sample 6 main>solve cpu=6\n" + func() (calls string) {
				for i := range 100 {
					calls += fmt.Sprintf("R call %dms %dms main>setup>MPI_Comm_dup collective\n", 6000+40*i, 6040+40*i)
				}
				return calls
			}()),
			"costly_calls|setup|4s|", []string{"keeping what they create"},
		},
		"large sends round a ring": {`
			0 call 0 0 main>MPI_Init
			0 call 0 1 main>shift>MPI_Recv receive peer=3 bytes=1000000
			0 call 1 4 main>shift>MPI_Send send peer=1 bytes=1000000
			3 call 0 0 main>MPI_Init
			3 call 0 1 main>shift>MPI_Send send peer=0 bytes=1000000
			3 call 1 2 main>shift>MPI_Recv receive peer=2 bytes=1000000
			2 call 0 0 main>MPI_Init
			2 call 0 2 main>shift>MPI_Send send peer=3 bytes=1000000
			2 call 2 3 main>shift>MPI_Recv receive peer=1 bytes=1000000
			1 call 0 0 main>MPI_Init
			1 call 0 3 main>shift>MPI_Send send peer=2 bytes=1000000
			1 call 3 4 main>shift>MPI_Recv receive peer=0 bytes=1000000
			0 call 4 4 main>MPI_Finalize
			1 call 4 4 main>MPI_Finalize
			2 call 4 4 main>MPI_Finalize
			3 call 4 4 main>MPI_Finalize`,
			"bandwidth|shift|", []string{"Transfers wait for each other", "MPI_Sendrecv"},
		},
		"many small losses": {
			eachRank("R sample 7 main>solve cpu=6.1 waitcpu time=0.9\nR sample 7.4 main>a>libc.so.6!usleep cpu=0 sleep time=0.4\n" +
				"R call 7.4 8.3 main>MPI_Bcast collective\nR sample 10 main>solve cpu=1.7"),
			"unexplained||0s|", []string{"22% of all ranks' time"},
		},
		"two jobs, one after the other": {
			"job ranks=2\n" + eachRank(starved) + "job ranks=2\n" + eachRank(starved), "busy_host|", []string{"from 2 ranks", "50% of the run"},
		},
		"a new thread in each step": {
			eachRank(`R.2 sample 5 work cpu=2.5 waitcpu time=2.5
				R.3 sample 10 work cpu=2.5 waitcpu time=2.5
				R sample 10 main>join cpu=0 sleep time=10`),
			"busy_host|", []string{"from 2 ranks", "50% of the run"},
		},
	} {
		f := diagnose(t, c.text, experiment.Placement{Cores: []int{0, 1}, HostCores: 2})[0]
		got := fmt.Sprintf("%s|%s|%v|%s. %s %s|%s", f.Kind, f.Subject, f.Gain, f.Text, strings.Join(f.Evidence, " "), f.Advice, f.Commands)
		if !strings.HasPrefix(got, c.starts) {
			t.Errorf("%s: want %s, got %s", name, c.starts, got)
		}
		for _, phrase := range c.says {
			if !strings.Contains(got, phrase) {
				t.Errorf("%s: %q is not in %s", name, phrase, got)
			}
		}
	}
}

func TestTheTimeForWhichAJobHungIsNotOfItsRun(t *testing.T) {
	found := diagnose(t, `
		0 call 0 0 main>MPI_Init
		0 sample 10 main>solve cpu=5 waitcpu time=5
		0 call 10 10 main>MPI_Barrier collective
		0 sample 90 main>retry>libc.so.6!sleep cpu=0 sleep time=80
		0 sample 100 main>MPI_Recv cpu=1 waitcpu time=9
		0 unfinished 90 main>MPI_Recv`, experiment.Placement{Cores: []int{0, 1}, HostCores: 2})
	if len(found) != 2 || found[0].Kind != "stopped" || !strings.Contains(found[1].Evidence[0], "50% of the run") {
		t.Errorf("got %+v", found)
	}
}
