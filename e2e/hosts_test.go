package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// The two hosts are network namespaces, joined to each other and to nothing else.
const nearHost, farHost = "10.213.0.1", "10.213.0.2"

// hostShell stands in for ssh: like it, it passes on no variables. The far clock is 7 s ahead.
// MPICH talks through shared memory, since its runs over TCP between namespaces fail now and then,
// recorded or not.
const hostShell = `#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
case $1 in %s) space=%s ahead=7 ;; *) space=%s ahead=0 ;; esac
shift
exec ip netns exec $space unshare --uts --time --monotonic $ahead --fork \
  env -i PATH="$PATH" HOME="$HOME" UCX_TLS=sysv,self sh -c "hostname $space; $*"
`

// twoHosts returns the near host's namespace and a remote shell.
func twoHosts(t *testing.T) (near, shell string) {
	t.Helper()
	ip := testenv.Program(t, "ip")
	if exec.Command(testenv.Program(t, "unshare"), "--net", "--uts", "--time", "--fork", "true").Run() != nil {
		testenv.Missing(t, "the right to create network and time namespaces")
	}
	name := "waitall-" + strings.ToLower(rand.Text()[:8])
	near, far := name+"-near", name+"-far"
	configure := func(format string, values ...any) {
		command{args: append([]string{ip}, strings.Fields(fmt.Sprintf(format, values...))...)}.run(t)
	}
	for _, space := range []string{near, far} {
		configure("netns add %s", space)
		t.Cleanup(func() {
			if err := exec.Command(ip, "netns", "delete", space).Run(); err != nil {
				t.Errorf("deleting the namespace %s: %v", space, err)
			}
		})
	}
	configure("-n %s link add name eth0 type veth peer name eth0 netns %s", near, far)
	for space, address := range map[string]string{near: nearHost, far: farHost} {
		configure("-n %s address add %s/24 dev eth0", space, address)
		configure("-n %s link set dev eth0 up", space)
		configure("-n %s link set dev lo up", space)
	}
	return near, hostScript(t, fmt.Sprintf(hostShell, farHost, far, near))
}

func hostScript(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTwoHosts(t *testing.T) {
	near, shell := twoHosts(t)
	eachMPI(t, func(t *testing.T, mpi *library) {
		program, mpirun := mpi.compile(t, "rally.c", "-rdynamic"), mpi.tool(t, "mpirun")
		launch := func(options ...string) []string {
			return slices.Concat([]string{mpirun}, options, []string{"-host", nearHost + "," + farHost, "-np", "2", program})
		}
		script := func(line []string) []string {
			return []string{hostScript(t, "#!/bin/sh\ncd /\n"+strings.Join(line, " ")+"\n")}
		}
		forms := map[string][]string{"launcher": launch()}
		if strings.Contains(command{args: []string{mpirun, "--version"}}.run(t).stdout, "HYDRA") {
			forms["script"] = script(launch())
		} else {
			forms["script with -x"] = script(launch("-x", "HOME"))
			forms["own list"] = launch("--mca", "mca_base_env_list", "HOME")
			forms["own tune file"] = launch("--tune", hostScript(t, "-x HOME\n"))
			forms["hidden list"] = script(script(append([]string{"OMPI_MCA_mca_base_env_list=HOME"}, launch()...)))
		}
		for name, form := range forms {
			t.Run(name, func(t *testing.T) {
				run := &recording{path: filepath.Join(t.TempDir(), "n=2; run.er")}
				run.result = command{
					args: slices.Concat([]string{"ip", "netns", "exec", near}, collect(t, "-o", run.path, "--").args, form),
					env: append([]string{
						"OMPI_MCA_plm_rsh_agent=" + shell, "PRTE_MCA_plm_ssh_agent=" + shell,
						"PRTE_MCA_rmaps_default_mapping_policy=node",
						"HYDRA_LAUNCHER=ssh", "HYDRA_LAUNCHER_EXEC=" + shell, "HYDRA_IFACE=eth0", "UCX_TLS=sysv,self",
					}, mpi.env...),
				}.run(t)
				run.expect(t, table{"rally": exchanges(10, 80).calls(20)}.times(2))
				checkRally(t, run)
				if name == "launcher" {
					checkRallyPage(t, run)
				}
			})
		}
	})
}

// clockError is how far off rally.c's aligned clocks may be: half of each rank's round trip to
// collect, which the program times. A clock that is not aligned is wrong by seconds.
func clockError(t *testing.T, run *recording) time.Duration {
	t.Helper()
	return time.Duration(run.ownTimers(t, "round trip")["round trip"] / 2 * float64(time.Second))
}

// checkRally checks that no receive ends before its send starts. Messages go both ways, so this
// bounds the error of the alignment on both sides.
func checkRally(t *testing.T, run *recording) {
	t.Helper()
	e := run.open(t)
	halfRoundTrip := clockError(t, run)
	if halfRoundTrip == 0 {
		t.Fatal("no rank was told the time")
	}
	if len(e.Processes) != 2 || e.Processes[0].Host == e.Processes[1].Host {
		t.Fatalf("want two ranks on two hosts, have %d ranks; warnings: %q", len(e.Processes), e.Warnings)
	}
	var sent, received [2][]time.Duration
	for _, stream := range slices.Concat(e.Processes[0].Streams, e.Processes[1].Streams) {
		for cursor := stream.Events(); cursor.Next(); {
			event := cursor.Event()
			for _, op := range event.Ops {
				switch op.Kind {
				case experiment.OpSend:
					sent[op.Peer] = append(sent[op.Peer], event.Start)
				case experiment.OpReceive:
					received[stream.Rank] = append(received[stream.Rank], event.End)
				default:
				}
			}
		}
	}
	for rank := range 2 {
		if len(sent[rank]) != 10 || len(received[rank]) != 10 {
			t.Fatalf("rank %d was sent %d messages and received %d, want 10", rank, len(sent[rank]), len(received[rank]))
		}
		for i, start := range sent[rank] {
			if end := received[rank][i]; end < start-halfRoundTrip {
				t.Errorf("rank %d received message %d at %v, over %v before it was sent at %v", rank, i, end, halfRoundTrip, start)
			}
		}
	}
}
