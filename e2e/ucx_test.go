package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// ucxEvents records ucx.c on each MPICH, and checks the text of its events.
func ucxEvents(t *testing.T, ranks int, env []string, check func(t *testing.T, events string)) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		if !strings.Contains(mpi.name, "mpich") {
			t.Skip("only MPICH is watched through UCX")
		}
		args := append([]string{"--inside", "--"}, mpi.launch(t, ranks, mpi.compile(t, "ucx.c"))...)
		env := append(append([]string{"UCX_TLS=self,sm"}, env...), mpi.env...)
		check(t, recordIn(t, env, args).report(t, "-events"))
	})
}

func expectUCXEvents(t *testing.T, events string, want map[string]int) {
	t.Helper()
	for pattern, count := range want {
		if got := len(regexp.MustCompile(pattern).FindAllString(events, -1)); got != count {
			t.Errorf("%d matches of %q, want %d, in\n%s", got, pattern, count, events)
		}
	}
}

func TestUCXShowsABroadcastsMessages(t *testing.T) {
	ucxEvents(t, 3, []string{"MPIR_CVAR_NOLOCAL=1"}, func(t *testing.T, events string) {
		// In a binomial tree of three, the root sends to both others.
		expectUCXEvents(t, events, map[string]int{
			`view=partial`:                          3,
			`inner-send comm=2 `:                    5 * 2,
			`inner-receive comm=2 `:                 5 * 2,
			`inner-send comm=2 peer=any bytes=40 `:  5 * 2,
			`inner-receive comm=2 peer=1 bytes=40 `: 5 * 2,
			`MPI_(Ibcast|Sendrecv|Wait) .*inner-`:   0,
		})
	})
}

func TestUCXViewIsMissingWithoutTraffic(t *testing.T) {
	ucxEvents(t, 1, nil, func(t *testing.T, events string) {
		expectUCXEvents(t, events, map[string]int{`view=missing`: 1, `inner-`: 0})
	})
}

func TestUCXOnOneHost(t *testing.T) {
	ucxEvents(t, 3, nil, func(t *testing.T, events string) {
		want := map[string]int{`view=missing`: 3, `inner-`: 0}
		if strings.HasSuffix(t.Name(), "/"+debianMPICH.name) {
			// Debian's build uses UCX within a host too, on a hidden communicator whose ranks are not the program's.
			want = map[string]int{`view=partial`: 3, `inner-\w+ comm=2 peer=\d`: 0}
		}
		expectUCXEvents(t, events, want)
	})
}
